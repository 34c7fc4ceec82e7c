import { InputError, type Place } from "../core/errors.js";

/** A fault that only shows once the study meets its data. Whoever read the study file adds the line of `key`. */
export class StudyError extends InputError {
  constructor(
    readonly key: readonly (string | number)[],
    problem: string,
    remedy: string,
  ) {
    super(problem, remedy);
  }
}

/** A `StudyError` with its file and line. Other errors pass as they are. */
export function located(error: unknown, placeOf: (key: StudyError["key"]) => Place): unknown {
  return error instanceof StudyError ? new InputError(error.problem, error.remedy, placeOf(error.key)) : error;
}
