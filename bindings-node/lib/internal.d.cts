/** A back end's own token for a verifier or signer. */
export type Handle = object;

/** Carries frames to the core. Text that it returns is a reply in JSON. */
export interface Backend {
  open(frame: Uint8Array, length: number): Handle | string;
  /** Nothing means that a delivery is in the frame's head. */
  call(handle: Handle | null, frame: Uint8Array, length: number, body: Uint8Array): string | null;
  utf8(text: string): Uint8Array;
}

export type Field = string | Uint8Array | null | undefined;

/** Header names and values, in turn. */
export type Lines = (string | Uint8Array)[];

export type ErrorReply = [kind: "config" | "verification" | "other", code: string, message: string];

export type DeliveryReply = [
  id: string | null,
  timestamp: number | null,
  keyIndex: number,
  idSigned: boolean,
  bodySigned: boolean,
];

export type AnswerReply = [status: number, headers: [string, string][], body: string, cause: ErrorReply | null];
