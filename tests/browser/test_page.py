import json
from base64 import b64encode

from playwright.sync_api import expect

from laoyou.domain.clock import local_now
from tests.fakes.portraits import LI, TURNING, ZHANG, frame
from tests.helpers import chatter, say

SITTING = [frame(ZHANG, shift=shift) for shift in (0, 3, 6, 3)]


def send(page, text):
    page.locator("#message").fill(text)
    page.keyboard.press("Enter")


def enter_pin(page, name, pin, button):
    page.locator("#pin-form [name=user_name]").fill(name)
    page.locator("#pin-form [name=pin]").fill(pin)
    page.locator(button).click()


def test_a_first_visit_and_a_return_after_three_months(browse, kiosk, http, llm, clock):
    llm.facts = {"青龙湖": "用户周六要去青龙湖钓鱼", "豆豆": "用户的外孙女豆豆满月了"}
    page = browse(kiosk(http), SITTING)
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
    page = browse(kiosk(http), SITTING)
    expect(page.locator(".bubble").last).to_have_text(llm.reply)
    assert [word for word in ("老张", "3个月", "青龙湖", "豆豆") if word not in llm.last_chat()] == []
    page.get_by_role("button", name="English").click()
    expect(page.locator("#verdict")).to_have_text("Hello, 老张.")


def test_nothing_of_one_person_stays_for_the_next(browse, kiosk, http, laoyou, llm):
    llm.facts = {"保险柜": "用户的保险柜在书房"}
    laoyou.faces.register("老张", [frame(ZHANG)], consent=True, user_id="zhang")
    say(laoyou, "zhang", "我的保险柜在书房")
    laoyou.memory.extract("zhang")
    page = browse(kiosk(http), [frame(ZHANG)] * 150 + [frame(LI)] * 300)
    expect(page.locator("#facts")).to_contain_text("保险柜")
    page.locator("#message").fill("还没发出的话")
    expect(page.locator("#register-form")).to_be_visible()
    assert [word for word in ("保险柜", "老张") if word in page.content()] == []
    expect(page.locator("#message")).to_have_value("")


def test_without_a_camera_a_name_and_a_pin_let_a_person_in(browse, kiosk, meaning, open_store, serve):
    name, said = "<b>Zhang</b>", "My cat is called <img src=x onerror=alert(1)> and she is nine."
    page = browse(kiosk(serve(open_store()), avatar_id="小美"), locale="en-GB")
    expect(page.locator("#notices")).to_contain_text("No language model")
    enter_pin(page, name, "123456", "#register_pin")
    expect(page.locator("#door-error")).to_contain_text("no run like")
    enter_pin(page, name, "280417", "#register_pin")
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
    enter_pin(page, name, "280418", "#login_pin")
    expect(page.locator("#door-error")).to_contain_text("do not go together")
    enter_pin(page, name, "280417", "#login_pin")
    expect(page.locator(".bubble.user")).to_have_text(said)


def test_the_operators_key_is_refused_and_not_kept_and_a_failing_model_is_shown(
    browse, kiosk, http, laoyou, llm
):
    laoyou.faces.register("老张", [frame(ZHANG)], consent=True)
    llm.distort = lambda *_: 503
    page = browse(f"{http.base_url}/#key={laoyou.operator_key}", SITTING)
    expect(page.locator("#door-error")).to_contain_text("只用设备密钥")
    assert laoyou.operator_key not in page.evaluate(
        "JSON.stringify([localStorage, sessionStorage, location])"
    )
    page.locator("#key").fill(kiosk(http).partition("=")[2])
    page.keyboard.press("Enter")
    expect(page.locator("#messages .error")).to_contain_text("503")


def test_the_camera_waits_for_a_tap_and_a_face_can_be_withdrawn(browse, kiosk, http, laoyou):
    laoyou.faces.register("老张", [frame(ZHANG)], consent=True, user_id="zhang")
    page = browse(kiosk(http, wait_for_tap=True), SITTING)
    expect(page.locator("#verdict")).to_contain_text("摄像头关着")
    assert page.evaluate("document.querySelector('video').srcObject") is None
    page.locator("#look").click()
    page.locator("#account").click()
    page.locator("#new-pin").fill("280417")
    page.keyboard.press("Enter")
    expect(page.locator("#account-note")).to_contain_text("已设置")
    page.locator("#withdraw").click()
    expect(page.locator("#account-note")).to_contain_text("已删除")
    profile = laoyou.people.get("zhang")
    assert (profile.has_face, profile.has_pin) == (False, True)


# A camera whose sitter turns as the page asks. `window.sitter` says who is there.
FOLLOWER = """
navigator.mediaDevices.getUserMedia = async () => {
  const pictures = {};
  for (const [name, text] of Object.entries(%s)) {
    pictures[name] = await createImageBitmap(new Blob([Uint8Array.fromBase64(text)]));
  }
  const canvas = Object.assign(document.createElement("canvas"), { width: 640, height: 480 });
  let step = 0;
  setInterval(() => {
    const goal = { turn_left: 3, turn_right: -3 }[document.querySelector("#view").dataset.prompt] ?? 0;
    step += Math.sign(goal - step);
    canvas.getContext("2d").drawImage(pictures[window.sitter ?? step], 0, 0);
  }, 150);
  return canvas.captureStream();
};
"""


def test_registration_the_challenge_and_a_change_of_person(browse, kiosk, serve, open_store, llm):
    store = open_store(clock=local_now, **llm.settings)
    pictures = {str(name): b64encode(frame(head)).decode() for name, head in (TURNING | {"li": LI}).items()}
    page = browse(kiosk(serve(store), liveness="challenge"), script=FOLLOWER % json.dumps(pictures))
    page.wait_for_function("() => document.querySelector('#verdict').textContent.includes('请把头转向')")
    page.locator("#name").fill("老张")
    page.locator("#consent").check()
    page.get_by_role("button", name="记住我").click()
    send(page, "我的保险柜在书房")
    expect(page.locator(".bubble")).to_have_count(3)

    page.evaluate("window.sitter = 'li'")  # who keeps still, as a photo would
    expect(page.locator("#verdict")).to_contain_text("没能确认")
    assert [word for word in ("保险柜", "老张") if word in page.content()] == []
    expect(page.locator("#register-form")).to_be_hidden()

    page.evaluate("window.sitter = null")
    expect(page.locator("#verdict")).to_have_text("你好，老张。")
    expect(page.locator(".bubble.user")).to_have_text("我的保险柜在书房")
