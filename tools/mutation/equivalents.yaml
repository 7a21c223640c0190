# Mutants that behave as the original does. `was` and `now` are as the report prints them.
# An entry that is killed, or that matches no mutant, fails the run.
python:
  - module: terminal
    was: 'STRENGTH = {"ok": 0, "failed": 1, "timeout": 2, "aborted": 3}'
    now: ['STRENGTH = {"ok": 0, "failed": 1, "timeout": 2, "aborted": 4}']
    reason: Strengths are only compared, and the strongest stays the strongest.
  - module: terminal
    was: "@dataclass(frozen=True, slots=True, init=False)"
    now:
      - "@dataclass(frozen=True, slots=True, init=None)"
      - "@dataclass(frozen=True, slots=True, )"
      - "@dataclass(frozen=True, slots=True, init=True)"
    reason: A dataclass keeps the `__init__` that its class defines, whatever `init` says.
  - module: checks
    was: Word = TypeVar("Word", bound=str)
    now:
      - Word = None
      - Word = TypeVar(None, bound=str)
      - Word = TypeVar("Word", bound=None)
      - Word = TypeVar("Word", )
      - Word = TypeVar("XXWordXX", bound=str)
      - Word = TypeVar("word", bound=str)
      - Word = TypeVar("WORD", bound=str)
    reason: &types Only annotations use this type, and no code reads them at run time.
  - module: finish_reason
    was: FinishProblem = Literal["length_truncated", "content_filtered", "refused", "provider_error"]
    now:
      - FinishProblem = Literal["XXlength_truncatedXX", "content_filtered", "refused", "provider_error"]
      - FinishProblem = Literal["LENGTH_TRUNCATED", "content_filtered", "refused", "provider_error"]
      - FinishProblem = Literal["length_truncated", "XXcontent_filteredXX", "refused", "provider_error"]
      - FinishProblem = Literal["length_truncated", "CONTENT_FILTERED", "refused", "provider_error"]
      - FinishProblem = Literal["length_truncated", "content_filtered", "XXrefusedXX", "provider_error"]
      - FinishProblem = Literal["length_truncated", "content_filtered", "REFUSED", "provider_error"]
      - FinishProblem = Literal["length_truncated", "content_filtered", "refused", "XXprovider_errorXX"]
      - FinishProblem = Literal["length_truncated", "content_filtered", "refused", "PROVIDER_ERROR"]
    reason: *types
  - module: thrown
    was: ThrownReason = Literal["hard_timeout", "cancelled", "aborted", "failed"]
    now:
      - ThrownReason = None
      - ThrownReason = Literal["XXhard_timeoutXX", "cancelled", "aborted", "failed"]
      - ThrownReason = Literal["HARD_TIMEOUT", "cancelled", "aborted", "failed"]
      - ThrownReason = Literal["hard_timeout", "XXcancelledXX", "aborted", "failed"]
      - ThrownReason = Literal["hard_timeout", "CANCELLED", "aborted", "failed"]
      - ThrownReason = Literal["hard_timeout", "cancelled", "XXabortedXX", "failed"]
      - ThrownReason = Literal["hard_timeout", "cancelled", "ABORTED", "failed"]
      - ThrownReason = Literal["hard_timeout", "cancelled", "aborted", "XXfailedXX"]
      - ThrownReason = Literal["hard_timeout", "cancelled", "aborted", "FAILED"]
    reason: *types
  - module: thrown
    was: message = None
    now: ['message = ""']
    reason: The next line takes the type's name for any false message.
  - module: outcome
    was: "terminal: RunTerminal | None = field(default=None, compare=False)"
    now: ["terminal: RunTerminal | None = field(default=None, compare=None)"]
    reason: A dataclass only tests `compare` for truth.
  - module: redact
    was: 'r"(?:(?:api|access|secret|private)[_-]?key|secret|token|password|passwd|authorization)"'
    now: ['r"(?:(?:API|ACCESS|SECRET|PRIVATE)[_-]?KEY|SECRET|TOKEN|PASSWORD|PASSWD|AUTHORIZATION)"']
    reason: The pattern is compiled with IGNORECASE and ASCII.
  - module: redact
    was: '_BEARER_TOKEN = r"(\bbearer[ \t]+)[a-z0-9._~+/=-]+"'
    now: ['_BEARER_TOKEN = r"(\bBEARER[ \t]+)[A-Z0-9._~+/=-]+"']
    reason: The pattern is compiled with IGNORECASE and ASCII.

typescript:
  - module: resolve
    was: const SOURCE_ORDER = ["external", "superseded", "run_budget", "provider", "idle", "completion"];
    now:
      - const SOURCE_ORDER = ["", "superseded", "run_budget", "provider", "idle", "completion"];
      - const SOURCE_ORDER = ["external", "superseded", "run_budget", "", "idle", "completion"];
    reason: >-
      A missing source gets the index -1, and so comes first. Sources are compared only when both are
      sticky or neither is, and each of these two is already the first of its group.
  - module: decision
    was: const text = checkOptionalText("decision", decision)?.toLowerCase() ?? "";
    now: ['const text = checkOptionalText("decision", decision)?.toLowerCase() ?? "Stryker was here!";']
    reason: Neither text is a known word, so both give `failure`.
  - module: text
    was: if (text.length <= limit) return text;
    now: [if (false) return text;, if (text.length < limit) return text;]
    reason: Only a short cut. The next line gives back a text within the limit whole.
  - module: text
    was: return [...text.slice(0, 2 * limit)].slice(0, limit).join("");
    now: ['return [...text].slice(0, limit).join("");']
    reason: Only saves work. The first `limit` code points lie within twice as many UTF-16 units.
  - module: thrown
    was: "} catch { return undefined; // A getter or a proxy threw. }"
    now: ["} catch {}"]
    reason: The function ends there, and so returns `undefined` anyway.
