/** The camera: its picture, its frames over the socket, and a box on each face. */
import { byId } from "./dom.js";

/**
 * @typedef {object} Seen
 * @property {"known" | "familiar" | "stranger" | "no_face" | "ambiguous" | "checking" | "not_live"} status
 * @property {"face_front" | "turn_left" | "turn_right" | null} [prompt]
 * @property {string} [user_id]
 * @property {{box: number[]}[]} [faces]
 * @property {number | null} [visit]
 * @property {string} [token]
 * @property {string} [user_name]
 * @property {string} [ticket]
 * @property {{code: string, message: string}} [error]
 */

const FRAME_SIDE = 640;
const FRAME_MS = 150;
const CHECKING_FRAME_MS = 50;
const POLICY_VIOLATION = 1008;
const RECONNECT_MS = 1500;

const video = byId("video", HTMLVideoElement);
const boxes = byId("boxes", SVGSVGElement);
const canvas = document.createElement("canvas");

/** @returns {Promise<import("./words.js").Word | null>} why there is no camera, if there is none */
export async function openCamera() {
  if (!navigator.mediaDevices) return "cameraInsecure";
  try {
    const stream = await navigator.mediaDevices.getUserMedia({
      video: { facingMode: "user", width: 640, height: 480 },
    });
    closeCamera();
    video.srcObject = stream;
    await video.play();
    return null;
  } catch (error) {
    return error instanceof DOMException && error.name === "NotAllowedError" ? "cameraRefused" : "noCamera";
  }
}

export function closeCamera() {
  if (video.srcObject instanceof MediaStream) for (const track of video.srcObject.getTracks()) track.stop();
  video.srcObject = null;
  draw({ status: "no_face" });
}

/**
 * Send a frame whenever the last has been answered, and connect again if the line drops.
 * @param {string} key
 * @param {(seen: Seen) => void} onSeen
 * @param {(isRefused: boolean) => void} onLost
 * @returns {() => void} stops it
 */
export function watch(key, onSeen, onLost) {
  const socket = new WebSocket(new URL("ws/face", location.href).href.replace(/^http/, "ws"));
  let sentAt = 0;
  let stopRetrying = () => {};

  function sendFrame() {
    if (socket.readyState !== WebSocket.OPEN) return;
    const stream = video.srcObject;
    // An unplugged camera leaves its last picture standing, which would keep a person logged in.
    const isLive = stream instanceof MediaStream && stream.active && video.videoWidth > 0;
    if (isLive) {
      const scale = Math.min(1, FRAME_SIDE / Math.max(video.videoWidth, video.videoHeight));
      Object.assign(canvas, { width: video.videoWidth * scale, height: video.videoHeight * scale });
      canvas.getContext("2d")?.drawImage(video, 0, 0, canvas.width, canvas.height);
    } else {
      canvas.getContext("2d")?.clearRect(0, 0, canvas.width, canvas.height);
    }
    sentAt = performance.now();
    canvas.toBlob(
      (frame) => frame && socket.readyState === WebSocket.OPEN && socket.send(frame),
      "image/jpeg",
      0.85,
    );
  }

  socket.onopen = () => socket.send(JSON.stringify({ key }));
  socket.onmessage = ({ data }) => {
    const reply = JSON.parse(data);
    if (!reply.ready) {
      draw(reply);
      onSeen(reply);
    }
    setTimeout(
      sendFrame,
      sentAt + (reply.status === "checking" ? CHECKING_FRAME_MS : FRAME_MS) - performance.now(),
    );
  };
  socket.onclose = ({ code }) => {
    draw({ status: "no_face" });
    onLost(code === POLICY_VIOLATION);
    const retry = setTimeout(() => {
      stopRetrying = watch(key, onSeen, onLost);
    }, RECONNECT_MS);
    stopRetrying = () => clearTimeout(retry);
  };
  return () => {
    socket.onmessage = socket.onclose = null;
    socket.close();
    stopRetrying();
  };
}

/** @param {Seen} seen */
function draw(seen) {
  byId("view", HTMLElement).dataset.prompt = seen.prompt ?? "";
  boxes.setAttribute("viewBox", `0 0 ${canvas.width} ${canvas.height}`);
  boxes.classList.toggle("known", seen.status === "known");
  boxes.replaceChildren(
    ...(seen.faces ?? []).map(({ box: [x, y, width, height] }) => {
      const outline = document.createElementNS("http://www.w3.org/2000/svg", "rect");
      for (const [name, value] of Object.entries({ x, y, width, height, rx: 14 })) {
        outline.setAttribute(name, String(value));
      }
      return outline;
    }),
  );
}
