export interface Signup {
  name: string;
  email: string;
  password: string;
}

export interface Problem {
  field: keyof Signup;
  message: string;
}

const MIN_PASSWORD_LENGTH = 10;

/** What is wrong with a sign-up form, in the order of its fields. */
export function validateSignup(form: Signup): Problem[] {
  const problems: Problem[] = [];
  if (form.name.trim() === "") {
    problems.push({ field: "name", message: "is required" });
  }
  if (form.password.length < MIN_PASSWORD_LENGTH) {
    problems.push({ field: "password", message: "is too short" });
  }
  return problems;
}
