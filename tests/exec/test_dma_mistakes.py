"""The errors in a command, and missing waits: each is found whatever the timing, and right code gets none."""

from support import COMPILED, PROGRAMS

from .mfc_programs import (
    ANY,
    BARRIER,
    GET,
    GETB,
    GETF,
    GETL,
    GETLF,
    GETLLAR,
    IMMEDIATE,
    MAIN_ADDRESS,
    PUT,
    PUTB,
    PUTF,
    PUTL,
    PUTLLC,
    SNDSIG,
    STALL,
    SYNC,
    MfcCase,
    ask,
    dma,
    dma_list,
    idle,
    wait,
)

LOAD, STORE = "lqa $5,b\n", "stqa $5,b\n"
LISTS = dma_list("plain", (128, 0), (128, 1024)) + dma_list("stalling", (STALL | 128, 0), (128, 1024))
STALLED = dma(GETL, main="stalling", size=16) + "rdch $5,$ch25\n"
ACKNOWLEDGE = "il $5,0; wrch $ch26,$5\n"
# Puts a list into m, and gets it back to b+4096 with no wait.
FETCH_LIST = (
    dma(PUT, local="plain", main=8192, size=16) + wait(1) + dma(GET, local="b+4096", main=8192, size=16)
)

# Tag 1 fills b and tag 2 the line after it. The first is over sooner.
TWO_GETS = dma(GET, tag=1) + dma(GET, local="b+128", size=4096, tag=2)
KEEP = "stqa $5,b+8192\n"
# Loads b-64 to b, and uses all but the last.
LOAD_AHEAD = "ila $6,b-48; il $7,4; lqd $5,-16($6)\n1: a $8,$8,$5; lqd $5,0($6); ai $6,$6,16; ai $7,$7,-1; brnz $7,1b\n"
SMALL_GET = dma(GET, local="b+4", main=4, size=4)
WATCH = "1: lqa $6,b+4096; brz $6,1b\n"

WRONG = {
    "a load that is used after the wait": dma(GET) + LOAD + wait(1) + idle(9000) + "fm $5,$5,$5\n" + KEEP,
    "a load that is returned": dma(GET) + "lqa $3,b; ai $4,$3,0\n" + idle(20),
    "a load that decides a branch": dma(GET) + LOAD + "clgti $5,$5,-1; brnz $5,1f; lnop\n1:",
    "a load that gives an address": dma(GET) + LOAD + "andi $5,$5,16; lqd $5,0($5)\n" + idle(20) + KEEP,
    "a load that is selected": dma(GET) + LOAD + "il $6,0; selb $5,$5,$7,$6\n" + KEEP,
    "a load that nothing could use": dma(GET) + LOAD + idle(20),
    "a load ahead that is used": dma(GET) + LOAD_AHEAD + KEEP,
    "a sum that is thrown away": dma(GET, size=4096) + LOAD_AHEAD.replace("il $7,4", "il $7,40"),
    "the word of a small get": SMALL_GET + LOAD + "rotqbyi $5,$5,4; ai $5,$5,1\n" + KEEP,
    "a copy of a small get's quadword": SMALL_GET + LOAD + KEEP,
    "a search under a get": dma(GET) + "ila $6,b\n1: lqd $5,0($6); ai $6,$6,16; brz $5,1b\n",
    "a flag with no fence": dma(GET) + dma(GET, local="b+4096", size=16) + WATCH + LOAD + KEEP,
    "the wrong bit of an any": TWO_GETS
    + idle(9000)
    + wait(6, ANY)
    + "andi $6,$18,4; brz $6,.\n"
    + LOAD
    + KEEP,
    "an any that is only tested for zero": TWO_GETS + wait(6, ANY) + "brz $18,.\n" + LOAD + KEEP,
    "a poll for either tag": TWO_GETS + idle(9000) + "1:" + wait(6, IMMEDIATE) + "brz $18,1b\n" + LOAD,
    "a status that is kept and not tested": TWO_GETS + wait(6, ANY) + idle(9000) + LOAD,
    "load under a get": dma(GET) + LOAD,
    "store under a get": dma(GET) + STORE,
    "long after the get is over": dma(GET) + idle(2000) + LOAD,
    "store under a put, of the same value": dma(PUT) + LOAD + STORE,
    "store that changes a small put": dma(PUT, size=4) + "il $5,1\n" + STORE,
    "the wrong tag": dma(GET, tag=1) + idle(2000) + wait(1) + LOAD,
    "status not read": dma(GET) + ask(1) + idle(2000) + LOAD,
    "update asked for before the get": dma(GET, local="b+128") + ask(1) + dma(GET) + "rdch $5,$ch24\n" + LOAD,
    "the other tag of an any": dma(GET, local="b+128", tag=1)
    + dma(GET, size=128, tag=2)
    + wait(6, ANY)
    + "brz $18,.\n"
    + LOAD,
    "a poll whose answer is ignored": dma(GET) + idle(2000) + wait(1, IMMEDIATE) + LOAD,
    "an any whose answer is thrown away": dma(GET)
    + idle(2000)
    + wait(3, ANY)
    + "il $18,0; brnz $18,.\n"
    + LOAD,
    "get over a put": dma(PUT) + dma(GET, main=128),
    "put from under a get": dma(GET) + dma(PUT, main=128),
    "two gets": dma(GET) + dma(GET, local="b+112", main=1024 + 112, size=16),
    "get of what a put writes": dma(PUT) + dma(GET, local="b+128"),
    "two puts to one place": dma(PUT) + dma(PUT, local="b+128"),
    "a fence with another tag": dma(PUT) + dma(GETF, tag=1),
    "a fence does not hold later ones": dma(PUT) + dma(GETF, local="b+128", main=128) + dma(GET, main=256),
    "a barrier form does not hold later ones behind itself": dma(PUTB) + dma(GET, main=128),
    "a list changed under way": dma(GETL, main="plain", size=16) + "stqa $5,plain\n",
    "a list's second element": dma(GETL, main="plain", size=16) + "lqa $5,b+128\n",
    "past a stall": STALLED + ACKNOWLEDGE + "lqa $5,b+128\n",
    "a list that is still coming": FETCH_LIST + dma(GETL, main="b+4096", size=16),
    "getllar": dma(GETLLAR) + idle(2000) + LOAD,
    "round the end of the store": dma(PUT, local=0x3FF80, size=256) + "lqa $5,0; stqa $5,0\n",
}
RIGHT = {
    "a load ahead of a loop's exit": dma(GET) + LOAD_AHEAD + "stqa $8,b+8192\n",
    "a load that a branch turns away from": dma(GET) + LOAD + "il $6,0; brz $6,1f\n" + KEEP + "1:",
    "a load that is not selected": dma(GET) + LOAD + "il $6,-1; selb $5,$5,$7,$6\n" + KEEP,
    "the word before a small get": SMALL_GET + LOAD + "ai $5,$5,1; brz $5,1f\n" + KEEP + "1:",
    "the word after a small get": SMALL_GET + LOAD + "il $6,8; rotqby $3,$5,$6\n",
    "a byte beside a small get": dma(GET, size=1)
    + LOAD
    + "rotqbyi $5,$5,14; andi $5,$5,255; wrch $ch28,$5\n",
    "a word put into a vector": SMALL_GET + LOAD + "cwd $6,8($1); shufb $5,$5,$7,$6\n" + KEEP,
    "a flag behind a fence": dma(GET) + dma(GETF, local="b+4096", size=16) + WATCH + LOAD + KEEP,
    "a flag behind a barrier": dma(GET)
    + dma(BARRIER)
    + dma(GET, local="b+4096", size=16, tag=1)
    + WATCH
    + LOAD,
    "the tag that is left of an any": TWO_GETS + wait(6, ANY) + "andi $6,$18,4; brnz $6,1f\n" + LOAD + "1:",
    "an any that picks the buffer": TWO_GETS
    + wait(6, ANY)
    + "clz $6,$18; sfi $6,$6,30; shli $6,$6,7; ila $7,b; lqx $5,$6,$7\n"
    + KEEP,
    "polls that are gathered": TWO_GETS
    + "il $6,0\n1:"
    + wait(6, IMMEDIATE)
    + "or $6,$6,$18; ceqi $7,$6,6; brz $7,1b\n"
    + LOAD
    + "lqa $5,b+128\n",
    "a load between a poll and its test": dma(GET) + "1:" + wait(1, IMMEDIATE) + LOAD + "brz $18,1b\n" + KEEP,
    "a status that is spilled": dma(GET)
    + "1:"
    + wait(1, IMMEDIATE)
    + "stqd $18,-16($1); lqd $6,-16($1); brz $6,1b\n"
    + LOAD,
    "waited": dma(GET) + wait(1) + LOAD + STORE,
    "load under a put": dma(PUT) + LOAD,
    "beside a get": dma(GET, local="b+16", main=16, size=16) + LOAD + STORE + "lqa $5,b+32\n",
    "a scalar beside a small put": dma(PUT, size=4) + "fsmbi $5,0x00ff\n" + STORE,
    "two small gets in a quadword": dma(GET, size=4) + dma(GET, local="b+4", main=4, size=4),
    "two puts from one buffer": dma(PUT) + dma(PUT, main=128),
    "two gets of one place": dma(GET) + dma(GET, local="b+128"),
    "fences": dma(GET) + dma(PUTF) + dma(GETF),
    "a barrier form": dma(PUT) + dma(GETB, local="b+128", main=128) + dma(GET),
    "mfcsync": dma(PUT) + dma(SYNC) + dma(GET),
    "the barrier command": dma(PUT) + dma(BARRIER, tag=1) + dma(GET, tag=2),
    "waiting for a barrier": dma(GET) + dma(BARRIER, tag=1) + wait(2) + LOAD,
    "waiting for one behind a barrier": dma(GET)
    + dma(BARRIER)
    + dma(GET, local="b+128", tag=1)
    + wait(2)
    + LOAD,
    "an any for one tag": dma(GET) + wait(1, ANY) + LOAD,
    "polling": dma(GET) + "1:" + wait(1, IMMEDIATE) + "brz $18,1b\n" + LOAD,
    "polling the count": dma(GET) + ask(1) + "1: rchcnt $5,$ch24; brz $5,1b\n" + LOAD + "rdch $5,$ch24\n",
    "the idle tag of an any": TWO_GETS + wait(6, ANY) + "andi $6,$18,2; brz $6,1f\n" + LOAD + "1:",
    "up to a stall": STALLED + LOAD + STORE + "lqa $5,stalling; stqa $5,stalling\n" + ACKNOWLEDGE,
    "a put of what came before a stall": STALLED + dma(PUT, tag=1) + ACKNOWLEDGE,
    "a list behind the get that brings it": FETCH_LIST + dma(GETLF, main="b+4096", size=16) + wait(1) + LOAD,
    "reading a list under way": dma(PUTL, main="plain", size=16) + "lqa $5,plain\n",
    "atomics": dma(GETLLAR) + "rdch $5,$ch27\n" + STORE + dma(PUTLLC) + "rdch $5,$ch27\n" + STORE,
}


class MissingWaits(MfcCase):
    def kinds(self, body, *options):
        return [finding["kind"] for finding in self.mfc(body + wait(7), *options, data=LISTS)["findings"]]

    def test_wrong_code(self):
        for name, body in WRONG.items():
            with self.subTest(name):
                self.assertEqual(self.kinds(body), ["missing_wait"])

    def test_right_code(self):
        for name, body in RIGHT.items():
            for latency in (1, 465, 5000):
                with self.subTest(name, latency=latency):
                    self.assertEqual(self.kinds(body, f"--get-latency={latency}"), [])

    def stream(self, function, *options, status=0):
        arguments = ("--main-buffer=m=floats:65536", "--arg=m", "--arg=16", "--arg=1", PROGRAMS / "dma.s")
        return self.timing(f"--run={function}", *options, *arguments, status=status)["run"]["findings"]

    def test_compiled_streams_name_both_places_once(self):
        def places(function):
            return [(f["source"]["line"], f["other"]["source"]["line"]) for f in self.stream(function)]

        for function in ("one_buffer", "two_buffers", "by_list"):
            self.assertEqual(places(function), [])
        self.assertEqual(places("wrong_mask"), [(13, 64), (67, 64)])
        self.assertEqual(places("no_fence"), [(76, 79)])
        self.assertEqual(
            [frame["function"] for frame in self.stream("wrong_mask")[0]["backtrace"]],
            ["square", "wrong_mask"],
        )
        whole = (
            "--run",
            "--main-buffer=m=floats:131072",
            "--arg=0ll",
            "--arg=m",
            "--mailbox=8",
            COMPILED / "stream.s",
        )
        self.assertEqual(self.timing(*whole)["run"]["findings"], [])

    def test_warnings_can_fail_a_build(self):
        self.assertTrue(self.stream("no_fence", "--fatal-warnings", status=1))
        self.stream("two_buffers", "--fatal-warnings")


class Errors(MfcCase):
    def test_each_rule(self):
        lists = dma_list("odd", (16, 0), (24, 128)) + dma_list("far", (16, 1 << 20))
        for body, kind, words in [
            (dma(GET, size=24), "dma_size", "24 bytes"),
            (dma(GET, size=3), "dma_size", "3 bytes"),
            (dma(PUT, size=16400), "dma_size", "up to 16384"),
            (dma(SNDSIG, size=8), "dma_size", "a signal has 4"),
            (dma(GETL, main="odd", size=12), "dma_size", "a list of 12 bytes"),
            (dma(GETL, main="odd", size=16), "dma_size", "the element at"),
            (dma(GET, local="b+4", main=4), "dma_alignment", "multiples of 16"),
            (dma(GET, local="b+4", size=4), "dma_alignment", "low four bits"),
            (dma(GET, local="b+2", main=2, size=4), "dma_alignment", "multiples of 4"),
            (dma(GETL, main="odd+4", size=8), "dma_alignment", "multiples of 8"),
            (dma(GET, tag=32), "dma_command", "tag 32"),
            (dma(0x48), "dma_command", "0x48"),
            (dma(0x43), "dma_command", "0x43"),
            (dma(GET, main=(1 << 20) - 16, size=32), "dma_address", "offset 1048560 of 'm'"),
            (dma(GETL, main="far", size=8), "dma_address", hex(MAIN_ADDRESS + (1 << 20))),
        ]:
            with self.subTest(body):
                run = self.mfc(body + idle(100), data=lists, status=1)
                [finding] = run["findings"]
                self.assertEqual((run["end"], finding["kind"]), ("dma_error", kind))
                self.assertIn(words, finding["message"])
                self.assertEqual(
                    self.by_name["main"]["instructions"][finding["instruction"]]["mnemonic"], "wrch"
                )

    def test_a_bad_element_after_a_stall_is_reported_at_the_command(self):
        lists = dma_list("stalling", (STALL | 16, 0), (24, 128))
        run = self.mfc(
            STALLED + ACKNOWLEDGE + wait(1), "--save=b=out", data=lists, status=1, memory="{1,2,3,4}"
        )
        self.assertEqual(run["backtrace"][0]["instruction"], run["dma"]["commands"][0]["instruction"])
        self.assertEqual((self.folder / "out").read_bytes()[:4], bytes([0, 0, 0, 1]))
