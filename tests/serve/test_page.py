"""The page, in headless Chromium."""

import shutil
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.page import long_run
from evo.serve.service.catalogue import id_of
from tests.analysis.made_up import make_run, make_study
from tests.branches.repos import git
from tests.serve.browser import chromium, ui
from tests.serve.kit import REPLIES, shop
from tests.standin import StandIn
from tests.tasks import FIX_CART, FIX_TAX, block, endpoint, evo_command, prompt, task_folder

pytestmark = pytest.mark.external
MARKUP = "<img src=x onerror=alert(1)><script>alert(1)</script>"


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with chromium() as opened:
        yield opened


@pytest.fixture
def page(browser):
    """No test may leave an error in it, or have it ask anything of another host."""
    opened, faults = browser.new_page(), []
    opened.on("pageerror", lambda error: faults.append(error))
    opened.on("dialog", lambda dialog: faults.append(dialog.message))
    opened.on(
        "request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request)
    )
    yield opened
    assert opened.locator("main img, dialog img, main script").count() == 0
    opened.close()
    assert not faults


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def tab(page, name):
    page.locator(".tabs").get_by_text(name).click()


def test_a_live_run_is_followed_across_a_lost_server_and_its_candidates_are_opened(page):
    go_on, asked = threading.Event(), iter(range(99))
    other_fix = block("shop/tax.py", "    return amount - amount * rate", "    return amount * (1 + rate)")

    def answer(request):
        if "SEARCH" not in prompt(request):
            return f"{MARKUP}\ncorrectness: 5"
        if (number := next(asked)) < 2:
            return f"{MARKUP}\n{FIX_CART}"
        go_on.wait(120)
        return FIX_TAX if number % 2 else other_fix

    shop(models="offline")
    with StandIn(answer) as models:
        keys = [*endpoint(models), "review=panel", "strategy.greed=1", "budget.candidates=6", "stop=budget"]
        with ui(*keys, env={"EVO_TOKEN": "a-token-of-some-length"}) as address:
            page.goto(address)
            press(page, "New run")
            page.get_by_label("Goal").fill(MARKUP)
            press(page, "Start")
            expect(page.locator(".tile").first).to_contain_text("2 / 3")
            expect(page.locator(".heading .pill")).to_have_text("running")
            page.get_by_role("button", name="#1 edit").click()
            drawer = page.get_by_role("dialog")
            expect(drawer.locator(".added")).to_have_text("+        amount += price")
            for text in (MARKUP, "2 / 3 pass", "test_tax", "Prompt: user"):
                expect(drawer).to_contain_text(text)
            page.keyboard.press("ArrowRight")
            expect(drawer.locator(".pill")).to_have_text("repeat")
            page.keyboard.press("Escape")
        expect(page.locator("#connection")).to_contain_text("does not answer")

        go_on.set()
        port = address.split(":")[2].split("/")[0]
        with ui("--port", port, env={"EVO_TOKEN": "a-token-of-some-length"}):
            press(page, "Resume…")
            press(page, "Resume")
            expect(page.locator(".heading .pill")).to_have_text("solved")
            expect(page.locator("#connection")).to_be_empty()
            cells = page.locator(".cell:visible").count()
            page.get_by_label("Generation").press("Home")
            assert page.locator(".cell:visible").count() == 1 < cells
            tab(page, "Candidates")
            expect(page.locator("tbody tr")).to_have_count(6)
            tab(page, "Patch")
            second = page.locator(".card", has_text="Finalist 2")
            second.get_by_text("Pick this one").click()
            second.get_by_text("Put it on a branch").click()
            branch = second.locator(".done code").inner_text()
            added = [each for each in git("diff", "main", branch).splitlines() if each.startswith("+ ")]
            assert added == second.locator(".added").all_text_contents()


def test_a_teams_console_takes_a_wish_to_its_branch(page):
    shop(REPLIES | {"plan": [f"Question: {MARKUP}?"], "clarify": REPLIES["plan"]})
    started = evo_command("team", "start", "core")
    try:
        page.goto(next(word for word in started.stdout.split() if word.startswith("http://")))
        page.get_by_label("Wish").fill("Mend the shop")
        press(page, "Send")
        expect(page.locator(".question h2")).to_contain_text(MARKUP)
        page.get_by_label("Your answer").fill("Both faults.")
        page.keyboard.press("Control+Enter")

        expect(page.locator(".question h2")).to_contain_text("Merge T1 (Cart)")
        expect(page.locator(".question .added")).to_have_text("+        amount += price")
        expect(page.get_by_label("in approval")).to_contain_text("T1: Cart")
        tab(page, "Files")
        page.get_by_label("Whose work").select_option("T1")
        expect(page.locator(".content .numbered")).to_contain_text("amount += price")
        page.get_by_label("Command").fill("pytest -q tests/test_cart.py")
        page.keyboard.press("Enter")
        expect(page.get_by_role("log")).to_contain_text("2 passed")
        press(page, "Approve")

        tab(page, "Board")
        expect(page.locator(".question h2")).to_contain_text("Merge T2 (Tax)")
        page.get_by_label("Comment").fill("Say what it returns.")
        press(page, "Ask for changes")
        expect(page.locator(".question")).to_contain_text("# Gross.")
        expect(page.locator(".messages")).to_contain_text("Say what it returns.")
        press(page, "Approve")
        expect(page.get_by_label("done").locator(".ticket")).to_have_count(2)
        assert "# Gross." in git("diff", "main", page.locator(".job code").inner_text())
    finally:
        evo_command("team", "stop", "core")


def test_runs_are_sorted_compared_and_opened_by_keyboard_in_either_theme(page):
    make_study("runs/sweep", {"a": "11", MARKUP: "10"})
    make_study("runs/other", {"a": "0"}, "rex")
    with ui() as address:
        page.goto(address)
        expect(page.locator("tbody tr")).to_have_count(5)
        page.get_by_role("button", name="Strategy").press("Enter")
        page.keyboard.press("Enter")
        expect(page.locator("tbody tr").first).to_contain_text("rex")
        page.get_by_role("link", name="runs/sweep").press("Enter")
        page.get_by_role("link", name="Compare this folder").press("Enter")
        expect(page.locator("table").first).to_contain_text("3/4")
        picture = "document.querySelector('canvas').toDataURL()"
        light = page.evaluate(picture)
        page.get_by_role("button", name="Dark").press("Enter")
        expect(page.locator("body")).to_have_css("background-color", "rgb(16, 20, 23)")
        assert page.evaluate(picture) != light
        page.go_back()
        page.get_by_role("link", name=MARKUP).first.press("Enter")
        expect(page.locator("h1")).to_have_text(MARKUP)


def test_a_long_stream_that_is_cut_off_goes_on_where_it_was(page):
    run, asked = id_of(long_run(Path("runs/long"), 3000).resolve()), []

    def cut(route):
        """The first stream ends in the middle of its second event."""
        asked.append(route.request.url)
        if len(asked) > 1:
            return route.continue_()
        first, second, *_ = route.fetch().text().split("\n\n")
        return route.fulfill(content_type="text/event-stream", body=f"{first}\n\n{second[:5000]}")

    page.route("**/events?*", cut)
    with ui() as address:
        page.goto(f"{address}#/run/{run}/candidates")
        expect(page.locator(".more")).to_have_text("Show more of the other 2,900")
    assert "cursor=" in asked[1]


def test_figures_do_not_mislead_and_go_with_their_run(page):
    make_run("runs/plan", "asked", steps="", stop="planned")
    folder = make_run("runs/free", "free", price=0, budget={"usd": 0})
    with ui() as address:
        page.goto(address)
        expect(page.locator("tbody tr", has_text="asked").locator(".pill")).to_have_text("finished")
        page.get_by_role("link", name="free").click()
        expect(page.locator(".tile", has_text="Dollars")).to_have_text("Dollars$0.00 of $0.00")
        shutil.rmtree(folder)
        expect(page.get_by_role("alert")).to_contain_text("is gone")
        expect(page.locator(".tiles")).to_be_hidden()


def test_a_debate_reads_as_a_transcript(page):
    replies = {
        "debate": f"{MARKUP}\nAGREE: yes",
        "verdict": "Flip both signs.",
        "propose": FIX_CART + FIX_TAX,
    }
    shop(replies, task=str(task_folder(Path("task"))), strategy="council")
    assert evo_command("run").returncode == 0
    with ui() as address:
        page.goto(address)
        page.locator("tbody tr").click()
        tab(page, "Debate")
        expect(page.locator(".speech").first).to_contain_text(MARKUP)
        expect(page.locator(".speech").last).to_contain_text("Flip both signs.")
