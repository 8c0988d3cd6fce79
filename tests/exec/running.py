"""What the tests of --run share."""

import json

from support import Case


def function(name, body):
    return f"\n.text\n.balign 128\n.type {name},@function\n{name}:\n{body}\n.size {name},.-{name}\n"


def framed(name, body):
    """A function that may call others."""
    enter, leave = "stqd $0,16($1); stqd $1,-32($1); ai $1,$1,-32", "ai $1,$1,32; lqd $0,16($1); bi $0"
    return function(name, f"{enter}\n{body}\n{leave}")


class RunCase(Case):
    def ran(self, source, *arguments, status=0, name="a.s"):
        """Runs a program and checks that its profile adds up. Gives the JSON's run; self.by_name has the functions."""
        self.write(name, source)
        if not any(argument.startswith("--run") for argument in arguments):
            arguments = ("--run", *arguments)
        result = self.run_tool("--format=json", *arguments, name, status=status)
        self.stderr = result.stderr
        report = json.loads(result.stdout)["inputs"][0]
        run, functions = report["run"], report["functions"]
        self.by_name = {f["name"]: f for f in functions}
        instructions = [i["run"] for f in functions for i in f["instructions"]]
        self.assertEqual(sum(run["causes"].values()), run["cycles"])
        self.assertEqual(sum(i["cycles"] for i in instructions), run["cycles"])
        self.assertEqual(sum(f["run"]["self"] for f in functions), run["cycles"])
        self.assertEqual(sum(stack["self"] for stack in run["stacks"]), run["cycles"])
        self.assertEqual(sum(i["count"] for i in instructions), run["instructions"])
        self.assertLessEqual(max(f["run"]["inclusive"] for f in functions), run["cycles"])
        return run

    def result_of(self, body, *arguments, data=""):
        """The four words of $3 after a main with this body."""
        result = self.ran(function("main", f"{body}\nbi $0") + ".data\n.balign 128\n" + data, *arguments)[
            "result"
        ]
        return [int(result[i : i + 8], 16) for i in range(0, 32, 8)]

    def figures(self, name):
        run = self.by_name[name]["run"]
        return run["calls"], run["self"], run["inclusive"]
