def test_a_chat_is_remembered_as_the_sdk_would(node_test):
    node_test("ai_remember.test.mjs")


def test_the_promises_hold_under_each_fault_at_each_step(node_test):
    node_test("ai_faults.test.mjs")
