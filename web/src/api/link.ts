// Where `tenax ui` was run, as its link says. Each tab keeps its own, and a new tab starts with the latest.
const KEY = "tenax.link";

function linked(): URLSearchParams {
  return new URLSearchParams(sessionStorage.getItem(KEY) ?? "");
}

/** Takes the fragment's fields before the sign-in clears it. True if they differ from this tab's. */
function takeLink(): boolean {
  const fields = new URLSearchParams(location.hash.slice(1));
  const isLink = fields.has("code") || fields.has("project");
  fields.delete("code");
  if (isLink) localStorage.setItem(KEY, fields.toString());
  const before = sessionStorage.getItem(KEY);
  if (isLink || before === null) sessionStorage.setItem(KEY, localStorage.getItem(KEY) ?? "");
  return sessionStorage.getItem(KEY) !== before;
}

takeLink();
// A link that is opened in a tab which shows the dashboard already does not load the page anew.
window.addEventListener("hashchange", () => takeLink() && window.dispatchEvent(new Event(KEY)));

export function onLinkChange(listener: () => void): () => void {
  window.addEventListener(KEY, listener);
  return () => window.removeEventListener(KEY, listener);
}

/** The key by which this machine's server knows the folder. */
export const folderKey = (): string | null => linked().get("folder");

/** A team's server knows no folders, so a link to it names the project. */
export const linkedProject = (): string | null => linked().get("project");
