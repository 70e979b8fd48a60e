import json

import pytest

SUBJECTS = ("My rent", "The garden", "Our exam", "That recipe", "The deadline", "A long walk")
FEELINGS = ("keeps me awake with worry", "went better than planned", "makes me feel hopeless", "was good fun")


@pytest.fixture
def dump(tmp_path, monkeypatch):
    """Write a Reddit dump of model-written comments, each one different."""
    monkeypatch.setenv("DISTRESS_KEY_FILE", str(tmp_path.parent / "author.key"))

    def write(count, name="RC_2020-03.jsonl"):
        comments = (
            {
                "id": f"c{n}",
                "created_utc": 1583020800 + n * 3600,
                "subreddit": ("cats", "dogs")[n % 2],
                "author": f"user_{n % 7}",
                "body": f"{SUBJECTS[n % 6]} {FEELINGS[n % 4]} on day {n}." if n % 50 else "[removed]",
            }
            for n in range(count)
        )
        path = tmp_path / name
        path.write_text("".join(json.dumps(comment) + "\n" for comment in comments))
        return path

    return write
