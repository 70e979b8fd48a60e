"""NLTK's English stop words, as the paper used them. They are listed here so that nothing is downloaded.

The list is from NLTK's Stopwords Corpus (Bird, Klein and Loper), which builds on Martin Porter's list.
Its 26 contractions are left out: cleaning splits "don't" into "don" and "t", and every such half is listed.
"""

_WORDS = """
i me my myself we our ours ourselves you your yours yourself yourselves he him his himself she her hers
herself it its itself they them their theirs themselves what which who whom this that these those am is
are was were be been being have has had having do does did doing a an the and but if or because as until
while of at by for with about against between into through during before after above below to from up
down in out on off over under again further then once here there when where why how all any both each few
more most other some such no nor not only own same so than too very s t can will just don should now d ll
m o re ve y ain aren couldn didn doesn hadn hasn haven isn ma mightn mustn needn shan shouldn wasn weren
won wouldn
"""
STOP_WORDS = tuple(_WORDS.split())
