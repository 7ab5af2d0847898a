import { ticketed } from "../core/api.js";
import { Problem } from "../core/problem.js";
import { persist } from "../core/tasks.js";

/** Follows the map's feed. A browser would open it again by itself, but with its old ticket. */
export function followMap(onMap, say, signal) {
  async function listen() {
    const feed = new EventSource(await ticketed("/v1/map/events", signal));
    feed.onmessage = ({ data }) => {
      say();
      onMap(JSON.parse(data));
    };
    const listening = new AbortController();
    await new Promise((end) => {
      feed.onerror = end;
      signal.addEventListener("abort", end, listening);
    });
    listening.abort();
    feed.close();
    throw new Problem("The map's feed broke, so this is not up to date.", 503);
  }
  return persist(listen, say, signal);
}
