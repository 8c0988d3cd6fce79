"""Times small pieces of assembly, written with ';' between their statements."""

from support import Case


def assembly(code):
    return "\t.text\n\t.balign 128\n\t.type f,@function\nf:\n" + "".join(
        f"\t{s.strip()}\n" for s in code.split(";")
    )


class TimedCase(Case):
    def function(self, code, *options):
        return self.functions(*options, stdin=assembly(code))["f"]

    def instructions(self, code, *options):
        return self.function(code, *options)["instructions"]

    def issues(self, code, *options):
        return [i["issue"] for i in self.instructions(code, *options)]

    def lost(self, cause, code, *options):
        return self.function(code, *options)["causes"].get(cause, 0)

    def loops(self, code, *options):
        return self.function(code, *options)["loops"]

    def loop(self, code, *options):
        (loop,) = self.loops(code, *options)
        return loop
