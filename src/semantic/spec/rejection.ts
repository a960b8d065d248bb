import { type Reject, rejections } from "../../core/refusal.ts";

export type ErrorClass =
  | "FieldNotFound"
  | "FieldAmbiguous"
  | "InvalidSpec"
  | "InvalidValue"
  | "Unresolvable"
  | "SecurityPolicy";

const planner = rejections<ErrorClass>();

export const reject: Reject<ErrorClass> = planner.reject;
export const { orRefusal } = planner;
