"""The sampling bot, its inference and its sums; and the open-hand solver."""
