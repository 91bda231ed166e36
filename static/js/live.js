// Keeps the page's `#live` element up to date.
import { partsRemember, partsUpdate } from "./parts.js";
import { coalesced, fragment } from "./request.js";
import { follow } from "./socket.js";
import "./steps.js";

const live = document.getElementById("live");
const refresh = coalesced(async () => partsUpdate(live, (await fragment(location.href)).getElementById("live")), 500);

partsRemember(live);
follow(() => "/live/changes/", refresh);
