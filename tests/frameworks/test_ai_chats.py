def test_a_chat_is_remembered_as_the_sdk_would(node_test):
    node_test("ai_remember.test.mjs")
