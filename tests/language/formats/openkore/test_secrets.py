import pytest
from typer.testing import CliRunner

from cunning.cli.app import make_app

SECRETS = ("opal77", "hunter", "4711", "swordfish")


@pytest.mark.parametrize(
    "text",
    [
        "username opal77\npassword hunter2\nloginPinCode 4711\ncallSign swordfish\nstorageAuto_password 4711",
        "discordWebhook https://example.invalid/hunter2\nproxy socks5://opal77:hunter2@example.invalid\nunlock 4711",
        "password2=hunter3\npassword: hunter2\npassword\thunter2\nloginPinCode4711\npasswordhunter",
        "password\nhunter2\nswordfish\nswordfish is my password\nhunter2 # the old one\n;password hunter2\n//hunter2",
        "alias_in conf password hunter2\ndoCommand c @login swordfish {\ntimeout 5\n}",
        "follow 1 # hunter2\nfollowTarget Ada # swordfish\nitemsPin 4711\nattackAuto swordfish",
        "followTarget Ada\runlock swordfish\r",
        "password=hunter{\nlvl 1\n}\nswordfish{\nlvl 1\n}\npassword hunter{\n}",
        "partySkill Heal {\npassword hunter2\nloginPinCode 4711\nhomunculus=hunter2 1\n}",
        "partySkill Heal # hunter2 {\n}\nuseSelf_skill Heal {\nwhenStatusInactive x # hunter2\n}",
        "!include login.txt\rpassword hunter2",
        "partySkill Heal {\npassword hunter2",
    ],
)
def test_no_command_shows_a_secret(write, text):
    write("config.old", f"{text}\n" + "attackAuto_party 1\n" * 8)
    for command in (["check"], ["openkore", "parse"], ["openkore", "translate"]):
        for options in ([], ["--json"]):
            words = [*command, "config.old", *options]
            output = CliRunner().invoke(make_app(words[0]), words, catch_exceptions=False).output
            assert output and not [secret for secret in SECRETS if secret in output], output


def test_what_is_harmless_is_shown_and_the_rest_on_request(cli, write):
    harmless = "follow 1\nfollowTarget Ada\nteleportAuto_maxDmg 5000\nlockMap\nmyPlugin_isOn 1\n"
    write("config.txt", harmless + "partySkill Increase AGI {\nsp > 30%\n}\napiKey 4711\npassword 1\npin=4711")
    block = {"partySkill_0": "Increase AGI", "partySkill_0_sp": "> 30%"}
    hidden = dict.fromkeys(["apiKey", "password", "(the key at config.txt:11:1)"], "(hidden)")
    plain = {key: value or None for key, _, value in (line.partition(" ") for line in harmless.splitlines())}
    assert cli("openkore", "parse", "config.txt", "--json")["config"] == plain | block | hidden
    assert cli("openkore", "parse", "config.txt").stdout.startswith(harmless)
    assert cli("openkore", "parse", "config.txt", "--show-secrets").stdout.endswith("4711\npassword 1\npin=4711\n")
