/** An expected "no": a stable code, and a message that names the cause and the remedy. */
export interface Refusal<Code extends string = string> {
  readonly ok: false;
  readonly code: Code;
  readonly message: string;
}

export interface Accepted<Value> {
  readonly ok: true;
  readonly value: Value;
}

export type Outcome<Value, Code extends string = string> = Accepted<Value> | Refusal<Code>;

export function accept<Value>(value: Value): Accepted<Value> {
  return { ok: true, value };
}

export function refuse<Code extends string>(code: Code, message: string): Refusal<Code> {
  return { ok: false, code, message };
}

/** TypeScript knows that a call never returns only where the function's name is declared with its type. */
export type Reject<Code extends string> = (code: Code, message: string) => never;

/** `reject` leaves a recursion from any depth, and the same pair's `orRefusal` turns that into a value. */
export function rejections<Code extends string>() {
  class Rejection extends Error {
    readonly code: Code;
    constructor(code: Code, message: string) {
      super(message);
      this.code = code;
    }
  }
  const reject: Reject<Code> = (code, message) => {
    throw new Rejection(code, message);
  };
  function orRefusal<Value>(work: () => Value): Outcome<Value, Code> {
    try {
      return accept(work());
    } catch (error) {
      if (error instanceof Rejection) return refuse(error.code, error.message);
      throw error;
    }
  }
  return { reject, orRefusal };
}
