"""The decrementer, events, interrupts and mailboxes."""

from .running import RunCase, function

ARM_TIMER = "il $4,10\nwrch $ch7,$4\nil $4,0x20\nwrch $ch1,$4\n"


class Channels(RunCase):
    def test_idle_counts(self):
        for channel, count in {
            0: 0,
            1: 1,
            3: 0,
            5: 0,
            8: 1,
            21: 16,
            23: 1,
            24: 0,
            28: 1,
            29: 0,
            70: 1,
            72: 0,
        }.items():
            self.assertEqual(self.result_of(f"rchcnt $3,$ch{channel}"), [count, 0, 0, 0], channel)

    def test_the_wrong_direction_does_nothing(self):
        self.assertEqual(self.result_of("il $3,5\nwrch $ch29,$3\nwrch $ch99,$3\nrdch $3,$ch28")[0], 0)

    def test_the_decrementer_falls_once_in_40_cycles(self):
        # 2,000 passes of 20 cycles.
        body = "rdch $5,$ch8\nil $4,2000\n1: ai $4,$4,-1\nbrnz $4,1b\nrdch $6,$ch8\nsf $3,$6,$5"
        self.assertIn(self.result_of(body)[0], (1000, 1001))

    def test_a_wait_for_the_timer_lasts_until_it_passes_zero(self):
        run = self.ran(function("main", ARM_TIMER + "rdch $3,$ch0\nbi $0"), "--trace")
        self.assertEqual((run["result"][:8], run["trace"][-2]["issue"]), ("00000020", 11 * 40))
        self.assertGreater(run["causes"]["channel_wait"], 400)

    def test_acknowledging_a_masked_timer_stops_it(self):
        self.assertEqual(
            self.result_of(
                "il $4,77\nwrch $ch7,$4\nil $4,0x20\nwrch $ch2,$4\nrdch $3,$ch8\nrdch $3,$ch8\nrdch $3,$ch8"
            )[0],
            77,
        )

    def test_an_interrupt_runs_the_handler_and_comes_back(self):
        handler = '.section .interrupt,"ax"\nhandler: rdch $3,$ch0\nwrch $ch2,$3\nirete\n'
        run = self.ran(
            handler
            + function(
                "main", ARM_TIMER + "ila $9,1f\nbie $9\n1: brz $3,1b\nrdch $4,$ch13\na $3,$3,$4\nbi $0"
            )
        )
        self.assertEqual(
            (run["result"][:8], self.figures("handler")[0], self.figures("main")[0]), ("00000021", 1, 1)
        )

    def test_bisled_calls_only_with_an_event(self):
        body = "il $4,0x10\nwrch $ch1,$4\nila $9,1f\nbisled $8,$9\nbi $0\n1: il $3,1"
        self.assertEqual([self.result_of(body, *mail)[0] for mail in ([], ["--mailbox=4"])], [0, 1])

    def test_mail_in_both_directions(self):
        body = "rchcnt $4,$ch29\nwrch $ch28,$4\n1: rdch $4,$ch29\nwrch $ch30,$4\nrchcnt $4,$ch29\nbrnz $4,1b\nbi $0"
        run = self.ran(function("main", body), *(f"--mailbox={word}" for word in (1, "0x20", -1, 2.5, 5)))
        self.assertEqual(run["mail"], [4, 1, 32, 0xFFFFFFFF, 0x40200000, 5])
