import { Problem, Signup, validateSignup } from "./validation";

export class Accounts {
  private readonly names = new Map<string, string>();

  /** Opens an account, unless there are problems with the form. */
  register(form: Signup): Problem[] {
    const problems = validateSignup(form);
    const key = form.email.toLowerCase();
    if (this.names.has(key)) {
      problems.push({ field: "email", message: "is already registered" });
    }
    if (problems.length === 0) {
      this.names.set(key, form.name.trim());
    }
    return problems;
  }

  get size(): number {
    return this.names.size;
  }
}
