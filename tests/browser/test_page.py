from playwright.sync_api import expect

from tests.fakes.portraits import LI, LOOK_ALIKES, ZHANG, frame
from tests.helpers import chatter, say

SITTING = [frame(ZHANG, shift=shift) for shift in (0, 3, 6, 3)]


def send(page, text):
    page.locator("#message").fill(text)
    page.keyboard.press("Enter")


def choose_photo(page, content):
    expect(page.locator("#photo")).to_be_visible()
    page.locator("#photo").set_input_files({"name": "me.jpg", "mimeType": "image/jpeg", "buffer": content})


def test_a_first_visit_and_a_return_after_three_months(browse, http, llm, clock):
    llm.facts = {"青龙湖": "用户周六要去青龙湖钓鱼", "豆豆": "用户的外孙女豆豆满月了"}
    page = browse(http, SITTING)
    expect(page.locator("#boxes rect")).to_have_count(1)
    expect(page.locator("#notices")).to_contain_text("dlib")
    assert "key" not in page.url
    page.locator("#name").fill("老张")
    page.get_by_role("button", name="记住我").click()
    expect(page.locator("#composer input")).to_be_disabled()  # there is no consent yet
    page.locator("#consent").check()
    page.get_by_role("button", name="记住我").click()
    expect(page.locator(".bubble.assistant")).to_have_text([llm.reply])

    for line in ["我周六要去青龙湖钓鱼", "我外孙女豆豆满月了", *chatter(7)]:
        send(page, line)
    expect(page.locator("#countdown")).to_contain_text("再聊 1 轮")
    expect(page.locator("#facts li")).to_have_count(0)
    send(page, "第十句")
    expect(page.locator("#facts li")).to_contain_text(["豆豆", "青龙湖"])
    expect(page.locator("#countdown")).to_contain_text("再聊 10 轮")
    page.close()

    clock.skip(days=92)
    llm.reply = "老张，三个月没见了！鱼钓得怎么样？豆豆好吗？"
    page = browse(http, SITTING)
    expect(page.locator(".bubble").last).to_have_text(llm.reply)
    assert [word for word in ("老张", "3个月", "青龙湖", "豆豆") if word not in llm.last_chat()] == []
    page.get_by_role("button", name="English").click()
    expect(page.locator("#verdict")).to_have_text("Hello, 老张.")


def test_nothing_of_one_person_stays_for_the_next(browse, http, laoyou, llm):
    llm.facts = {"保险柜": "用户的保险柜在书房"}
    laoyou.faces.register("老张", [frame(ZHANG)], consent=True, user_id="zhang")
    say(laoyou, "zhang", "我的保险柜在书房")
    laoyou.memory.extract("zhang")
    page = browse(http, [frame(ZHANG)] * 150 + [frame(LI)] * 300)
    expect(page.locator("#facts")).to_contain_text("保险柜")
    page.locator("#message").fill("还没发出的话")
    expect(page.locator("#register-form")).to_be_visible()
    assert [word for word in ("保险柜", "老张") if word in page.content()] == []
    expect(page.locator("#message")).to_have_value("")


def test_without_a_camera_a_photo_and_a_name_let_a_person_in(browse, meaning, open_store, serve):
    store = open_store()
    name, said = "<b>Zhang</b>", "My cat is called <img src=x onerror=alert(1)> and she is nine."
    store.faces.register(name, [frame(ZHANG)], consent=True, user_id="zhang")
    page = browse(serve(store), locale="en-GB")
    expect(page.locator("#notices")).to_contain_text("No language model")
    choose_photo(page, b"not a picture")
    expect(page.locator("#door-error")).to_contain_text("not a picture")
    choose_photo(page, frame(LOOK_ALIKES["dlib"]))
    page.locator("#answer").fill("Li")
    page.keyboard.press("Enter")
    expect(page.locator("#door-error")).to_contain_text("does not match")
    page.locator("#answer").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator(".bubble.assistant")).to_contain_text(f"Hello, {name}!")
    send(page, said)
    expect(page.locator(".bubble.assistant").last).to_contain_text("I will remember")
    page.get_by_role("button", name="Refresh now").click()
    expect(page.locator("#facts li")).to_contain_text(said)
    assert page.locator("main img, main b").count() == 0
    page.locator("#clear").click()
    page.locator("#really-clear").click()
    expect(page.locator("#facts li")).to_have_count(0)
    page.get_by_role("button", name="I am leaving").click()
    expect(page.locator(".bubble")).to_have_count(0)


def test_a_wrong_key_is_asked_for_again_and_a_failing_model_is_shown(browse, http, laoyou, llm):
    laoyou.faces.register("老张", [frame(ZHANG)], consent=True)
    llm.distort = lambda *_: 503
    page = browse(http, SITTING, key="wrong")
    page.locator("#key").fill(laoyou.operator_key)
    page.keyboard.press("Enter")
    expect(page.locator("#messages .error")).to_contain_text("503")
