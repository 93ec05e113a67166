"""The games as other libraries expect them: PettingZoo, Gymnasium and `BatchEnv`."""
