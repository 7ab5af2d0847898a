// Sends the webcam's frames to a stream, one at a time, and draws the replies.

import { call, discard, path, ticketed } from "../core/api.js";
import { Problem, unreachable } from "../core/problem.js";
import { persist, sleep } from "../core/tasks.js";
import { fill } from "../ui/dom.js";
import { overlayOn } from "./overlay.js";

/**
 * Runs until `signal` fires, and opens a new stream if its own is lost.
 * Streams are opened by posting `options` to `route`.
 */
export function goLive({
  webcam,
  viewer,
  route = "/v1/streams",
  options,
  onResult = (_result) => {},
  signal,
}) {
  async function converse() {
    const draw = await overlayOn(viewer, signal);
    const { id } = await call("POST", route, { json: options });
    const stream = path`/v1/streams/${id}`;
    let socket;
    try {
      socket = new WebSocket((await ticketed(`${stream}/socket`, signal)).replace("http", "ws"));
      await next(socket, "open");
      for (;;) {
        const due = performance.now() + 1000 / webcam.frameRate();
        const reply = await exchange(socket, await webcam.snap());
        signal.throwIfAborted();
        if (reply.status === 404) throw new Problem("The stream was lost.", 503);
        viewer.say(reply.detail);
        if (reply.status) fill(viewer.layer);
        else {
          draw(reply);
          onResult(reply);
        }
        await sleep(reply.status ? 1 : (due - performance.now()) / 1000, signal);
      }
    } finally {
      socket?.close();
      discard(stream);
    }
  }

  const tell = (trouble) => {
    fill(viewer.layer);
    viewer.say(trouble);
  };
  return persist(converse, tell, signal);
}

async function exchange(socket, frame) {
  if (socket.readyState !== WebSocket.OPEN) throw unreachable();
  socket.send(frame);
  return JSON.parse((await next(socket, "message")).data);
}

function next(socket, event) {
  return new Promise((resolve, reject) => {
    socket[`on${event}`] = resolve;
    socket.onclose = () =>
      reject(new Problem("The socket closed. A proxy must pass on WebSockets.", 503));
  });
}
