"""The interpreter that judges rewrites tells a return from a jump."""

import unittest

from optimize import machine


class Jumps(unittest.TestCase):
    def run_code(self, text):
        return machine.run(machine.parse(text.replace(";", "\n")), range(1000, 1128), [3])

    def test_a_jump_to_a_label_goes_on_there(self):
        self.assertEqual(self.run_code("ila $9,on; bi $9; il $3,1; on:; il $3,2; bi $lr")[1], [2])

    def test_a_return_may_use_a_copy_of_the_link_register(self):
        self.assertEqual(self.run_code("lr $9,$lr; il $3,1; bi $9")[1], [1])

    def test_any_other_target_fails(self):
        with self.assertRaisesRegex(AssertionError, "neither"):
            self.run_code("il $lr,4; bi $lr")
