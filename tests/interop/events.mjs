const ALPHABET = [..."abcXYZ019 \t\r\n\"'\\/.,:;=&+%$<>{}[]\0\u00e9\u00df\u0416\u65e5\u2028\u{1f9ad}"];

let state = 1;

function text(length) {
  const character = () => ALPHABET[(state = (state * 48271) % 2147483647) % ALPHABET.length];
  return Array.from({ length }, character).join("");
}

/** Repeatable text, from nothing to about 100 KB. */
export const texts = [...Array(40).keys(), 1000, 70_000].map(text);

/** An id and a JSON body that holds it, for each text, written in several ways and dated now. */
export function events() {
  return texts.map((data, n) => {
    const id = `evt_${n}`;
    const event = { data, id, event_id: id, webhookTimestamp: Date.now() };
    return { id, body: JSON.stringify(event, null, n % 3) + (n % 4 ? "" : "\n") };
  });
}
