def test_what_the_table_does_not_cover(node_test, provider):
    node_test("ai.test.mjs")


def test_a_client_has_what_the_sdk_alone_would_give_it(node_test):
    node_test("ai_screen.test.mjs")
