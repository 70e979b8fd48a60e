"""Text to tokens to windows to probabilities, and the model folder that says how."""

from distress.scoring.folder import Manifest, ModelError, Output
from distress.scoring.scorer import Reading, Scorer
from distress.scoring.status import MAX_CHARACTERS, Status

__all__ = ["MAX_CHARACTERS", "Manifest", "ModelError", "Output", "Reading", "Scorer", "Status"]
