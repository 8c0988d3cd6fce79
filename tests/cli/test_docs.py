"""The commands that the README and the docs show do run, and print what is shown. Their links lead somewhere."""

import os
import re
import shutil
import subprocess

from support import BUILD, ENVIRONMENT, ROOT, SAMPLES, Case

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), SAMPLES / "README.md"]


class Docs(Case):
    def test_commands_print_what_is_shown(self):
        shutil.copytree(SAMPLES, self.folder / "samples")
        env = {**ENVIRONMENT, "PATH": f"{BUILD}:{os.environ['PATH']}"}
        blocks = [
            block for page in PAGES for block in re.findall(r"```console\n(.*?)```", page.read_text(), re.S)
        ]
        sessions = [session for block in blocks for session in re.split(r"^\$ ", block, flags=re.M)[1:]]
        self.assertGreater(len(sessions), 10)
        for session in sessions:
            command, *shown = session.splitlines()
            with self.subTest(command=command):
                result = subprocess.run(
                    command,
                    shell=True,
                    cwd=self.folder,
                    env=env,
                    text=True,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                )
                self.assertEqual(result.returncode, 0, result.stdout)
                printed = iter(line.split() for line in result.stdout.splitlines())
                for line in shown:
                    self.assertTrue(line.strip() in ("", "...") or line.split() in printed, line)

    def test_links(self):
        for page in PAGES:
            for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")
