"""How far a model's numbers can be trusted: metrics, significance, audits and prevalence."""
