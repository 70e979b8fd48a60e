"""Long runs over files: resuming, and Ray."""

from distress.jobs.run import Task, run_to_file, run_to_writer
from distress.jobs.scores import scoring_task
from distress.jobs.summary import Summary

__all__ = ["Summary", "Task", "run_to_file", "run_to_writer", "scoring_task"]
