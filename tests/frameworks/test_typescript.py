def test_results_and_wrong_arguments(node_test, provider):
    node_test("arguments.test.mjs")


def test_a_long_id_in_a_tools_arguments(node_test):
    node_test("long_ids.test.mjs")
