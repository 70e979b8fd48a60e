"""Each paper's experiments, the public data sets, and the runner that resumes."""
