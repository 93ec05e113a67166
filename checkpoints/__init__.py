"""The shipped networks. Each has a model card beside it."""
