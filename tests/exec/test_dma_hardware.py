"""Probes that time transfers with the decrementer come near what a console measured."""

import csv
import statistics

from support import ROOT

from .mfc_programs import GET, GETL, GETLLAR, GIVE, PUT, PUTL, PUTLLC, PUTLLUC, MfcCase, dma_list, prepare

CODES = {
    "get": GET,
    "put": PUT,
    "getl": GETL,
    "putl": PUTL,
    "getllar": GETLLAR,
    "putllc": PUTLLC,
    "putlluc": PUTLLUC,
}
RUNS, CYCLES_PER_TICK = 32, 40


def rows(*groups):
    with open(ROOT / "tests/hardware/dma.tsv") as table:
        return [row for row in csv.DictReader(table, delimiter="\t") if row["group"] in groups]


class Hardware(MfcCase):
    def probe(self, row):
        """The mean cycles between two reads of the decrementer, around the commands and the wait for them."""
        size, count, offset = (int(row[key]) for key in ("bytes", "count", "offset_in_line"))
        code, data = CODES[row["operation"]], ""
        if row["group"] == "list":
            data = dma_list("elements", *((size, size * i) for i in range(count)))
            parameters, commands = prepare(code, main="elements", size=8 * count), GIVE
        else:
            parameters = prepare(code, local=f"b+{offset}", main=offset, size=size)
            commands = "a $12,$12,$13; nop; nop\n".join([GIVE] * count)
        wait = "rdch $18,$ch27" if row["group"] == "atomic" else "wrch $ch23,$17; rdch $18,$ch24"
        # Each run starts at another point of a tick. The first, which may find an atomic's line cold, is left out.
        body = f"""il $16,1; wrch $ch22,$16; il $17,2; il $20,{RUNS + 1}; il $3,0
            1: ceqi $23,$20,{RUNS}; andc $3,$3,$23; {parameters}
            andi $24,$20,15; 2: ai $24,$24,-1; cgti $25,$24,0; brnz $25,2b
            rdch $21,$ch8; {commands} {wait}; rdch $22,$ch8
            sf $21,$22,$21; a $3,$3,$21; ai $20,$20,-1; brnz $20,1b"""
        run = self.mfc(body, f"--spus={row['spus']}", data=data, memory="1048576")
        return int(run["result"][:8], 16) * CYCLES_PER_TICK / RUNS

    def errors(self, rows):
        return [self.probe(row) / int(row["cycles"]) - 1 for row in rows]

    def check(self, errors, count, within_a_tenth, median):
        self.assertEqual(len(errors), count)
        self.assertGreaterEqual(sum(abs(error) <= 0.1 for error in errors), within_a_tenth, errors)
        self.assertLessEqual(statistics.median(map(abs, errors)), median, errors)

    def test_nine_in_ten_single_transfers_queues_and_lists(self):
        self.check(self.errors(rows("single", "queue", "list")), 60, 54, 0.04)

    def test_beside_other_spus(self):
        self.check(self.errors(rows("shared")), 10, 8, 0.07)

    def test_atomics_on_a_held_line(self):
        self.check(self.errors(row for row in rows("atomic") if row["spus"] == "1"), 3, 2, 0.05)
