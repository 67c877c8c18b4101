# The offline engine works through a long list of small mutations, nearly all of which change how a test
# fails. Following those up would only start the list again.
measures: [tests, size, files]
# Each further parent also costs a traced run of the tests.
greed: 1.0
repair_share: 0.0
