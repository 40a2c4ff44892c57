# Its posts are the messages in the list, and dm sends a mail.
url: https://outlook.live.com
hosts: [outlook.live.com, login.live.com, login.microsoftonline.com, outlook.office.com, outlook.office365.com]
walls:
  - {role: heading, name: ["Help us protect your account*", "Approve sign in*", "Your account has been locked*", "Let*s prove you*re human*"]}
login:
  steps:
    - open: /owa/?nlp=1
    - {type: {role: textbox, name: "*email*"}, text: "{username}"}
    - click: {role: button, name: Next}
    - {type: {role: textbox, name: "*password*"}, text: "{password}", submit: true}
  code:
    - {type: {role: textbox, name: "*code*"}, text: "{code}", submit: true}
  confirm:
    - expect: {role: heading, name: "Stay signed in?"}
    - click: {role: button, name: "Yes"}
  signedIn: {role: button, name: "New mail*"}
  refused: {role: alert, text: ["*incorrect*", "*doesn*t exist*", "*didn*t work*"]}
posts:
  item: {role: option, within: {role: listbox, name: "Message list*"}}
search:
  - {type: {role: [combobox, searchbox], name: "Search*"}, text: "{query}", submit: true}
dm:
  - open: /mail/
  - click: {role: button, name: "New mail*", first: true}
  - {type: {role: textbox, name: To}, text: "{recipient}", submit: true}
  - {type: {role: textbox, name: "Message body*"}, text: "{text}"}
  - click: {role: button, name: Send}
  - {click: {role: button, name: Send, within: {role: [dialog, alertdialog]}}, optional: true}
