"""Model-written posts for the server's tests."""

import polars as pl

CALM = "Repotted the tomatoes this morning and fixed the gate. Good weekend."
WORRIED = "I keep having panic attacks at work and I am terrified of losing my job."
LOW = "I feel hopeless and empty, and I cry myself to sleep every night."
LISTED = "Two years free of self-harm today, and we had a lovely picnic in the park."
SPANISH = "Hoy hace muy buen tiempo y vamos a pasear por el parque con toda la familia."
TEXTS = [CALM, WORRIED, "[removed]", LISTED, SPANISH, LOW]


def as_csv(texts=TEXTS, first_id=1):
    return pl.DataFrame({"text": texts}).with_row_index("id", first_id).write_csv().encode()
