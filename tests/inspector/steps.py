"""What a user does on the page, and a session without one."""

from playwright.sync_api import expect

from cunning.inspector.arguments import read_arguments
from cunning.inspector.session import Session
from cunning.inspector.training.trainer import Trainer

TIMID = """\
format 1
sense Health 0..100
  Fine rising 0 10
IF Health[self] IS Fine THEN hide[self] WITH 0.9
IF Health[self] IS Fine THEN PunchStrong[self] WITH 0.2
behavior hide
  KickMedium IF Health[self] > 200
  RunAway
"""
TEAM = 'format = 1\nworld = "brawl"\n' + '[[member]]\nbrain = "timid.brain"\n' * 5


def session_on(*names, **options):
    arguments = read_arguments(list(map(str, names)), None, 0, 0, None, **options)
    return Session(arguments, Trainer(arguments.out, arguments.run))


def show(page, view):
    page.get_by_role("tab", name=view, exact=True).click()
    expect(page.get_by_role("tab", name=view, exact=True)).to_have_attribute("aria-selected", "true")


def click(page, name):
    page.get_by_role("button", name=name).first.click()


def refuse_to_leave(page):
    """The page must ask."""
    page.once("dialog", lambda dialog: dialog.dismiss())
    with page.expect_event("dialog"):
        page.evaluate("location.assign('/status')")


def retype(page, line, text):
    page.locator(".cm-line").nth(line - 1).click(position={"x": 20, "y": 8})
    for key in ("Home", "Shift+End"):
        page.keyboard.press(key)
    page.keyboard.type(text)
