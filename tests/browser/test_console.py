from playwright.sync_api import expect

from tests.fakes.portraits import ZHANG, frame
from tests.helpers import say


def choose_photo(page, content):
    page.locator("#photo").set_input_files({"name": "me.jpg", "mimeType": "image/jpeg", "buffer": content})


def test_the_operator_tries_a_photo_merges_people_and_keeps_devices(browse, http, laoyou):
    say(laoyou, "<i>old</i>", "我喜欢钓鱼")
    page = browse(f"{http.base_url}/console#key={laoyou.operator_key}", locale="en-GB")
    page.on("dialog", lambda dialog: dialog.accept())
    expect(page.locator("#people li")).to_contain_text(["<i>old</i>"])
    choose_photo(page, b"not a picture")
    expect(page.locator("#problem")).to_contain_text("not a picture")
    choose_photo(page, frame(ZHANG))
    page.locator("#register-form [name=user_name]").fill("Zhang")
    page.locator("[name=consent]").check()
    page.get_by_role("button", name="Register").click()
    expect(page.locator("#verdict")).to_have_text("This is Zhang.")

    for name in ("Zhang", "<i>old</i>"):
        page.get_by_role("checkbox", name=name).check()
    page.locator("#merge").click()
    expect(page.locator("#people li")).to_have_count(1)
    assert laoyou.history.fetch(laoyou.people.list().items[0].user.user_id).items

    page.locator("#device-form [name=name]").fill("Lobby")
    page.locator("[name=wait_for_tap]").check()
    page.get_by_role("button", name="Add device").click()
    expect(page.locator("#devices li")).to_contain_text("Lobby")
    key = page.locator("#new-link").inner_text().partition("#key=")[2]
    assert laoyou.people.holder(key).device.wait_for_tap
    page.get_by_role("button", name="Revoke").click()
    expect(page.locator("#devices li")).to_have_count(0)
    assert laoyou.people.holder(key) is None


def test_the_api_s_docs_need_no_other_site(browse, http):
    page = browse(f"{http.base_url}/docs")
    page.get_by_text("/api/memory/search").click()
    expect(page.get_by_role("button", name="Try it out")).to_be_visible()
    loaded = page.evaluate("performance.getEntriesByType('resource').map((each) => each.name)")
    assert all(address.startswith(str(http.base_url)) for address in loaded)
