/** One field of a form. With `options` it is a choice, and otherwise a box for text. */
export interface FormField {
  readonly label: string;
  readonly options?: readonly string[];
  readonly multiple?: boolean;
  /** What it holds at first, in the form of `FormValues`. */
  readonly initial?: string;
}

/** By `fieldId`. A choice gives the indexes of its chosen options, with commas between. */
export type FormValues = Readonly<Record<string, string>>;

export const FORM_LIMITS = { fields: 20, options: 100, label: 300, option: 75, text: 3_000 };

export function fieldId(index: number): string {
  return `form${index}`;
}
