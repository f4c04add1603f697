import unittest

from skald_server import ServerTest, skald

SAGA = """
event Asked { id: string }
policy stubborn { immediate 39, delayed 0 }
service desk { retry stubborn  command Tell { id: string } }
saga Errand {
  key id: string
  start on Asked { send Tell { id }  goto Done }
  success Done
}
"""


class DeadLetters(ServerTest):
    def test_attempts_that_are_not_kept_are_counted(self):
        (self.folder / "errand.saga").write_text(SAGA)
        server = self.serve(sagas=[self.folder / "errand.saga"])
        server.send({"type": "Asked", "data": {"id": "a"}})
        for _ in range(40):
            server.fail(server.take("desk"))
        [letter] = server.get("/v1/dead-letters").json["items"]
        self.assertEqual([each["attempt"] for each in letter["attempts"]], [1, *range(10, 41)])
        self.assertEqual(letter["attemptsOmitted"], 8)
        shown = skald("dead-letters", "show", letter["id"], "--server", server.url).stdout
        self.assertIn("Attempts (40 in all, 8 not kept)", shown)


if __name__ == "__main__":
    unittest.main(verbosity=2)
