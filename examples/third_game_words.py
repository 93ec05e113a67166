"""Words for the whist of `third_game.py`. `third_game_playbook.py` puts them to use."""

from offjack.envs.kit import Array, Ending, Rows, Words, of_makers


class WhistWords(Words):
    """The defaults would do, but they take any points at all for a contract made."""

    endings = (
        Ending("outscored", "your side is outscored", "they are outscored"),
        Ending("most tricks", "your side takes most of the tricks", "they take most of the tricks", "they take most"),
    )

    def ending(self, rows: Rows) -> Array:
        return (of_makers(rows, rows["taken"]) >= 2).astype(int)

    def taken(self, rows: Rows) -> Array:
        return rows["taken"]


WORDS = WhistWords("Miniature whist")
