// One gesture, one action. These listeners run before the page's own, so no button, form or shortcut needs a guard.

/** What may be clicked quickly again and again. A button that pages or zooms says so with `data-repeats`. */
const REPEATS = "[data-repeats], input";
/** The characters that move, scroll or zoom. */
const MOVES = "jk[]+- ";
const TEXT_FIELD = "textarea, input:not([type=checkbox], [type=radio])";

const isIn = (target: EventTarget | null, selector: string): boolean =>
  target instanceof Element && target.closest(selector) !== null;

function drop(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

const listen = <Type extends keyof WindowEventMap>(type: Type, listener: (event: WindowEventMap[Type]) => void): void =>
  window.addEventListener(type, listener, { capture: true });

/** The second click would land on whatever the first has put under the pointer. */
function ignoreSecondClicks(): void {
  let first: { target: EventTarget | null; repeats: boolean } | undefined;
  let isPressedAgain = false;
  const isSecond = ({ detail, target }: MouseEvent): boolean =>
    detail > 1 && !(first?.repeats && (target === first.target || isIn(target, "[data-repeats]")));
  listen("mousedown", (event) => {
    const { detail, target } = event;
    isPressedAgain = isSecond(event);
    if (detail <= 1) first = { target, repeats: isIn(target, REPEATS) };
    // It must not take the focus elsewhere. On the same element it selects a word.
    else if (isPressedAgain && target !== first?.target) event.preventDefault();
  });
  // The browser itself closes a drawer that is clicked beside, before or just after the button is released.
  listen("cancel", (event) => isPressedAgain && drop(event));
  listen("mouseup", () => {
    setTimeout(() => {
      isPressedAgain = false;
    });
  });
  listen("click", (event) => isSecond(event) && drop(event));
}

/** A held key goes on moving, and typing in the field where it began. Anything else it does once. */
function ignoreHeldKeys(): void {
  let pressedIn: EventTarget | null = null;
  const mayRepeat = ({ key, target, ctrlKey, metaKey }: KeyboardEvent): boolean => {
    const [isTyping, isChord] = [target === pressedIn && isIn(target, TEXT_FIELD), ctrlKey || metaKey];
    if (key === "Enter") return isTyping && !isChord && isIn(target, "textarea");
    if (key === "Escape" || key === "Delete" || key === "Backspace") return isTyping;
    return isTyping || isChord || key.length > 1 || MOVES.includes(key);
  };
  listen("keydown", (event) => {
    if (!event.repeat) pressedIn = event.target;
    else if (!mayRepeat(event)) drop(event);
  });
}

export function guardGestures(): void {
  ignoreSecondClicks();
  ignoreHeldKeys();
}
