"""The torch modules. Each is a `Network`: token ids in, one logit for each output out."""
