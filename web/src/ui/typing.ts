/** Whether redrawing the page from nothing could lose what the user is typing. */
export function isTyping(): boolean {
  const field = document.activeElement?.closest<HTMLInputElement>("form :is(input, textarea)");
  return Boolean(field?.value) || document.querySelector("dialog[open] form") !== null;
}
