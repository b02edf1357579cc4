extends "src/playwright_service.gd"
## The `PlaywrightService` autoload. It is a script of its own because an autoload cannot
## usefully carry a class name.
