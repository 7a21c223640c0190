def test_what_the_table_does_not_cover(node_test, provider):
    node_test("ai.test.mjs")
