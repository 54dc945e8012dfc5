"""The executive that turns an instruction into contact goals and motion."""
