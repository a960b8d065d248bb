import { type Admission, admit } from "../runs/admission/admit.ts";
import type { Question } from "../runs/admission/question.ts";
import type { Services } from "../runs/services.ts";
import { submit as submitOrSchedule } from "./submit.ts";
import { noteIn } from "../kinds/note/propose-note.ts";

/** Admits what someone said. A note is never a request for a schedule, whatever times it speaks of. */
export function submit(question: Question, services: Services): Promise<Admission> {
  return noteIn(question.text) === null ? submitOrSchedule(question, services) : admit(question, services);
}
