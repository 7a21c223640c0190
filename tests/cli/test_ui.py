"""Who may see the web view, what it then shows, and what it refuses."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from html import unescape
from http.client import HTTPConnection
from pathlib import Path
from socket import create_server
from urllib.parse import urlencode, urljoin, urlsplit

import pytest
import uvicorn
from starlette.exceptions import HTTPException
from starlette.responses import RedirectResponse

from run_terminal import ContractError, Supervisor, open_ledger
from run_terminal.ui import make_app
from tests.ledger.test_migration import AFTER_EVERY_LEASE
from tests.support.markdown import blocks_of
from tests.support.marked_runs import NAMES, WORDS, add_marked_runs, marked
from tests.support.view import serving
from tools.node import ROOT

OURS = {"Sec-Fetch-Site": "same-origin"}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    with open_ledger(file := tmp_path_factory.mktemp("view") / "runs.db") as ledger:
        add_marked_runs(ledger)
        ledger.start("open", lease=600)
    return file


@pytest.fixture(scope="module")
def link(file):
    with serving(file) as link:
        yield link


@pytest.fixture(scope="module")
def link_with_actions(file):
    with serving(file, "--allow-actions", "--hide-text") as link:
        yield link


def ask(url, headers=None, method="GET"):
    parts = urlsplit(url)
    with closing(HTTPConnection(parts.netloc)) as connection:
        connection.request(method, f"{parts.path}?{parts.query}", headers=headers or {})
        response = connection.getresponse()
        return response.status, unescape(response.read().decode()), response.headers


def test_it_needs_the_token_and_our_own_host(link, link_with_actions):
    origin, token, _ = link.rsplit("/", 2)
    assert origin.startswith("http://127.0.0.1:") and token not in link_with_actions
    for path in ("/", "/runs", "/static/view.css", f"/{token[:-1]}/", f"/{token}x/", "/%C3%A9/"):
        assert ask(origin + path)[0] == 403
    assert ask(link, {"Host": "rebound.example"})[0] == 400
    status, _, headers = ask(link, {"Host": "localhost:9000"})  # As through a tunnel.
    assert status == 200 and headers["Content-Security-Policy"].startswith("default-src 'none'")


def test_it_changes_nothing_unless_it_may_and_the_post_is_its_own(file, link, link_with_actions):
    stop, origin = link_with_actions + "stop?id=open", link_with_actions.rsplit("/", 2)[0]
    assert ask(link + "stop?id=open", OURS, "POST")[0] == 403
    assert ask(stop, OURS)[0] == 405
    for forged in (
        {},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": origin, "Sec-Fetch-Site": "same-site"},
    ):
        assert ask(stop, forged, "POST")[0] == 403
    for path, status in {"stop?id=none": 404, "stop?id=coded": 409, "retry?id=coded": 409}.items():
        assert ask(link_with_actions + path, OURS, "POST")[0] == status
    with open_ledger(file) as ledger:
        assert (ledger.history("open"), ledger.get("none"), len(ledger.history("coded"))) == (
            [],
            None,
            1,
        )
        assert ask(stop, {"Origin": origin}, "POST")[0] == 200
        assert ledger.get("open").ending == "stopped"


def test_hide_text_leaves_out_all_that_was_said(link, link_with_actions):
    def fields_shown(link):
        runs = ("run?" + urlencode({"id": marked(each)}) for each in ("id", "child"))
        chat = "chat?" + urlencode({"key": marked("key")})
        pages = "".join(ask(link + path)[1] for path in ("", "runs", "deliveries", chat, *runs))
        return {each for each in (*NAMES, *WORDS) if re.search(rf'\b{each}(\\?"\'|%22)', pages)}

    assert fields_shown(link) == {*NAMES, *WORDS}
    assert fields_shown(link_with_actions) == set(NAMES)
    assert ask(link_with_actions + "runs?detail=guess")[0] == 400


@pytest.mark.parametrize(
    ("path", "status", "said"),
    [
        ("run?id=none", 404, 'The ledger has no run "none"'),
        ("run?id=%00", 404, "The ledger has no run"),
        ("run", 404, "The ledger has no run"),
        ("runs?reason=tired", 400, "reason: expected one of completed"),
        ("runs?since=lately", 400, 'since: "lately" is not an ISO 8601 time'),
        ("runs?tags=plan", 400, "tags: expected NAME=VALUE"),
        ("runs?key=a&key=b", 400, "key: it is given twice"),
        ("runs?key=%00", 400, "key: expected text of 1 to 512"),
        ("runs?sealed=maybe", 400, "sealed: expected yes or no"),
        ("runs?colour=red", 400, 'there is no filter "colour"'),
        ("runs?before=pruned", 400, 'The ledger has no run "pruned"'),
        ("now?stuck_after=0", 400, "stuck_after: expected a duration above zero"),
        ("?until=0001-01-01", 400, "until: expected a time since 1970"),
        ("?period=ever", 400, "period: expected one of 1h"),
        ("runs?by=model&sort=age", 400, "sort: expected one of tokens"),
        ("run?id=coded&events_to=-1", 400, "events_to: expected a whole number"),
        ("chat?key=none", 404, 'No run has the key "none"'),
        ("chat", 404, "No run has the key"),
        ("find?text=%00", 404, "No run has the id or the key"),
        ("no/such/page", 404, 'href="../../static/view.css"'),
    ],
)
def test_a_wrong_address_gets_a_page_that_says_so(link, path, status, said):
    answer = ask(link + path)
    assert answer[0] == status and said in answer[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    "fixture", sorted(ROOT.glob("tests/ledger/released/*.db")), ids=lambda file: file.name
)
def test_a_released_ledger_is_shown_once_it_is_migrated(cli, fixture, tmp_path):
    refusal = cli("ui", copy := shutil.copy(fixture, tmp_path))
    assert refusal.returncode == 2 and "migrate" in refusal.stderr
    assert Path(copy).read_bytes() == fixture.read_bytes()
    open_ledger(copy, clock=lambda: AFTER_EVERY_LEASE).close()
    migrated = Path(copy).read_bytes()
    with serving(copy) as link, open_ledger(copy, read_only=True) as ledger:
        runs = ["run?" + urlencode({"id": each.run_id}) for each in ledger.runs()]
        runs += ["chat?" + urlencode({"key": each.key}) for each in ledger.runs() if each.key]
        assert {ask(link + path)[0] for path in ("", "now", "runs", "deliveries", *runs)} == {200}
    assert Path(copy).read_bytes() == migrated


def test_what_keeps_it_from_starting_is_said(cli, file, link):
    assert (
        f"cannot listen on port {urlsplit(link).port}"
        in cli("ui", file, "--port", urlsplit(link).port).stderr
    )
    assert cli("ui", "missing.db", "--allow-actions").returncode == 2


def test_the_manuals_app_works_under_its_prefix_and_behind_its_login(tmp_path, monkeypatch):
    async def logged_in(scope, receive, send):
        role = dict(scope["headers"]).get(b"cookie", b"").decode()
        await names["app"](scope | {"session": {"role": role}}, receive, send)

    monkeypatch.chdir(tmp_path)
    [example] = (each for each in blocks_of(ROOT / "docs/operating.md") if "make_app" in each.code)
    exec(example.code, names := {})
    with hosting(logged_in) as origin:
        home, staff = f"{origin}/admin/runs/", {"Cookie": "staff"}
        assert ask(home)[0] == 403
        for page in (home, home + "no/such/page"):
            links = re.findall(r'(?:href|src)="(.*?)"', ask(page, staff)[1])
            assert len(links) > 5
            assert {ask(urljoin(page, each), staff)[0] for each in links} == {200}


@contextmanager
def hosting(app):
    server = uvicorn.Server(uvicorn.Config(app, lifespan="off", ws="none", log_config=None))
    with create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        pool.submit(server.run, [listener])
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True


def test_no_event_is_out_of_reach(file, link):
    def work(run):
        for number in range(450):
            run.publish("step", f"<{number}>")

    with open_ledger(file) as ledger:
        path = "run?id=" + Supervisor(ledger, keep_events=600).run_sync(work).run_id
    shown = []
    for _ in range(3):
        page = ask(link + path)[1]
        shown = re.findall(r"<(\d+)>", page) + shown
        path = "".join(re.findall(r'href="([^"]*events_to=\d+)"', page))
    assert (shown, path) == (list(map(str, range(450))), "")


def test_an_app_needs_a_function_that_authorizes():
    with open_ledger(":memory:") as ledger:
        with pytest.raises(TypeError, match="authorize"):
            make_app(ledger)
        with pytest.raises(ContractError, match="authorize"):
            make_app(ledger, authorize=True)


async def later(verdict):
    return verdict


def asks_for_a_login(request):
    raise HTTPException(401)


@pytest.mark.parametrize(
    ("authorize", "status"),
    [
        (lambda _: later(True), 200),
        (lambda _: later(False), 403),
        (lambda _: None, 403),
        (asks_for_a_login, 401),
        (lambda _: RedirectResponse("/login"), 500),
        (lambda _: {}["private"], 500),
    ],
)
def test_only_true_lets_a_request_in(authorize, status, tmp_path):
    with open_ledger(tmp_path / "runs.db") as ledger:
        ledger.start("private", lease=600)
        with hosting(make_app(ledger, authorize=authorize, allow_actions=True)) as origin:
            answers = [ask(origin + path) for path in ("/runs", "/static/view.css")]
            ask(f"{origin}/stop?id=private", OURS, "POST")
        assert [each[0] for each in answers] == [status, status]
        assert ("private" in answers[0][1]) == bool(ledger.history("private")) == (status == 200)
