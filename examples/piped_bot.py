"""Enter a program in any language: it gets each turn as a line of JSON, and answers with a line that names its action.

python piped_bot.py pitch node piped_bot.js
"""

import argparse
import subprocess

from offjack.agents import Turn
from offjack.eval import compare


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--deals", type=int, default=300)
    parser.add_argument("game", choices=["euchre", "pitch"])
    parser.add_argument("command", nargs=argparse.REMAINDER, help="the program, and its arguments")
    arguments = parser.parse_args()
    if not arguments.command:
        parser.error("name the program to run")

    with subprocess.Popen(arguments.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as program:

        def piped(turn: Turn) -> str:  # it is called for one decision at a time
            print(turn.to_json(), file=program.stdin, flush=True)
            return program.stdout.readline()

        for rival in "random", "basic":
            result = compare(arguments.game, piped, rival, deals=arguments.deals)
            print(f"program against {rival}: {result.points_per_hand:+.2f} ± {result.ci95:.2f} points per hand")


if __name__ == "__main__":
    main()
