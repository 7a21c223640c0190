module.exports = { ...require("run-terminal"), ...require("run-terminal/ledger") };
