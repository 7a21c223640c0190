def test_results_and_wrong_arguments(node_test, provider):
    node_test("arguments.test.mjs")
