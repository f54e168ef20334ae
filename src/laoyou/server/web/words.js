/** Everything that the page says, in Chinese and in English. */
const WORDS = {
  otherLanguage: ["English", "中文"],
  isAi: ["和你说话的是 AI", "You are talking to an AI"],
  camera: ["摄像头", "Camera"],
  conversation: ["对话", "Conversation"],
  memories: ["记忆", "Memories"],

  key: ["管理密钥", "Operator's key"],
  needsKey: [
    "请打开 laoyou serve 打印的链接，或输入密钥。",
    "Open the link that laoyou serve printed, or enter the key.",
  ],
  continue: ["继续", "Continue"],
  connecting: ["正在连接……", "Connecting…"],
  no_face: ["请坐下，看向摄像头。", "Sit down and look at the camera."],
  noFaceInPhoto: ["照片里没有找到清楚的人脸。", "No clear face was found in that photo."],
  ambiguous: ["看到了好几个人，请一位靠近些。", "I see several people. One of you, please come closer."],
  checking: ["让我看看……", "Let me look…"],
  stranger: ["我们还不认识。让我记住你好吗？", "We have not met. May I remember you?"],
  familiar: ["你看着很面熟，怎么称呼？", "You look familiar. What is your name?"],
  known: ["你好，{}。", "Hello, {}."],
  yourName: ["你的名字", "Your name"],
  itIsMe: ["是我", "That's me"],
  iAmNew: ["我是第一次来", "I am new here"],
  consent: [
    "我同意在这台服务器上加密保存我的人脸特征，用来认出我。不保存照片，我可以随时要求删除。",
    "I agree that a template of my face is kept, encrypted, on this server to recognise me. No photo is kept, and I can have it erased at any time.",
  ],
  register: ["记住我", "Remember me"],
  usePhoto: ["拍一张或选一张自己的照片", "Take or choose a photo of yourself"],
  leave: ["我走了", "I am leaving"],
  noCamera: ["没有找到可用的摄像头，可以改用照片。", "No camera could be opened. You can use a photo."],
  cameraRefused: [
    "浏览器没有允许使用摄像头，可以改用照片。",
    "The browser did not allow the camera. You can use a photo.",
  ],
  cameraInsecure: [
    "浏览器只在 HTTPS 或本机地址下提供摄像头，可以改用照片。",
    "Browsers give the camera only to HTTPS and localhost. You can use a photo.",
  ],

  sitDown: ["认出你之后，我会先开口。", "Once I know who you are, I will speak first."],
  saySomething: ["说点什么", "Say something"],
  send: ["发送", "Send"],

  noMemories: ["值得记住的事会出现在这里。", "What is worth remembering will appear here."],
  countdown: ["再聊 {} 轮就整理一次记忆", "Turns until the next refresh: {}"],
  refreshing: ["正在整理记忆……", "Refreshing…"],
  refresh: ["现在整理", "Refresh now"],
  clear: ["清空记忆", "Clear memories"],
  reallyClear: [
    "清空后，我不会再想起你之前说过的任何话，也无法恢复。",
    "I will recall nothing that you have said so far. This cannot be undone.",
  ],
  cancel: ["取消", "Cancel"],

  noLanguageModel: [
    "还没有连接语言模型：记忆照常工作，回答会很简单。设置 LAOYOU_LLM_URL 和 LAOYOU_LLM_MODEL 即可连接。",
    "No language model is connected: memory works, and replies are plain. Set LAOYOU_LLM_URL and LAOYOU_LLM_MODEL to connect one.",
  ],
  weakerFaces: [
    "正在使用备用的 dlib 人脸模型，会更常问你的名字。",
    "Faces are told apart by the fallback dlib model, so you will be asked your name more often.",
  ],
  loadingModels: [
    "正在准备模型，第一次需要下载……",
    "Getting the models ready. The first start downloads them…",
  ],

  // By the code of the server's error
  offline: [
    "连不上服务，请确认 laoyou 正在运行。",
    "The service cannot be reached. Check that laoyou is running.",
  ],
  wrong_answer: ["名字对不上。再试一次，或者注册。", "That name does not match. Try again, or register."],
  too_often: [
    "答错的次数太多了。可以注册，或十分钟后再试。",
    "Too many wrong answers. Register, or try again in ten minutes.",
  ],
  bad_ticket: ["等得太久了，请再让我看一次。", "That took too long. Let me see you again."],
  bad_frame: ["这个文件不是图片，或者不完整。", "That file is not a picture, or is cut off."],
  already_registered: ["这张脸已经注册过了。", "This face is already registered."],
};

/** @typedef {keyof typeof WORDS} Word */

export let language = localStorage.getItem("language") ?? (navigator.language.startsWith("zh") ? "zh" : "en");

/** @param {Word} word */
export function say(word, value = "") {
  return WORDS[word][language === "zh" ? 0 : 1].replace("{}", () => value);
}

/**
 * @param {string} word
 * @returns {word is Word}
 */
export function isWord(word) {
  return Object.hasOwn(WORDS, word);
}

/**
 * Put a word in an element, so that it follows a change of language.
 * @param {HTMLElement} target
 * @param {Word} word
 */
export function show(target, word, value = "") {
  Object.assign(target.dataset, { text: word, value });
  const text = say(word, value);
  if (target.textContent !== text) target.textContent = text; // or a screen reader repeats it
}

/** @param {string} at */
export function day(at) {
  return new Date(at).toLocaleDateString(language, { dateStyle: "medium" });
}

export function translate() {
  document.documentElement.lang = language;
  for (const target of document.querySelectorAll("[data-text], [data-label]")) {
    if (!(target instanceof HTMLElement)) continue;
    const { text, label, value } = target.dataset;
    if (text && isWord(text)) show(target, text, value);
    if (label && isWord(label)) Object.assign(target, { placeholder: say(label), ariaLabel: say(label) });
  }
}

export function switchLanguage() {
  language = language === "zh" ? "en" : "zh";
  localStorage.setItem("language", language);
  translate();
}
