"""A visitor without a browser: it speaks Streamlit's websocket protocol, and costs the machine little."""

import asyncio
from time import perf_counter

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect

CONTROLS = ("slider", "selectbox", "button_group", "checkbox", "number_input")


class Visitor:
    def __init__(self, address, page="", query=""):
        self.address, self.page, self.query = address, page, query
        self.page_hash, self.session, self.states, self.errors = "", "", {}, []

    async def open(self):
        """Returns the seconds until the page is complete."""
        began = perf_counter()
        url = f"{self.address.replace('http', 'ws')}/_stcore/stream"
        options = {"max_size": None, "ping_interval": None, "open_timeout": 300, "proxy": None}
        self.socket = await connect(url, subprotocols=["streamlit"], **options)
        await self.rerun()
        return perf_counter() - began

    async def rerun(self, *changed):
        """Sends some widgets' new states, and returns the seconds until the page is complete."""
        request = BackMsg()
        state = request.rerun_script
        state.query_string, state.page_name, state.page_script_hash = self.query, self.page, self.page_hash
        state.widget_states.widgets.extend({**self.states, **{widget.id: widget for widget in changed}}.values())
        self.elements, self.tabs, began = [], [], perf_counter()
        await self.socket.send(request.SerializeToString())
        while (message := await self.receive()).WhichOneof("type") != "script_finished" or message.script_finished:
            self.note(message)
        return perf_counter() - began

    async def receive(self):
        return ForwardMsg.FromString(await asyncio.wait_for(self.socket.recv(), 600))

    def note(self, message):
        match message.WhichOneof("type"):
            case "new_session":
                self.session = message.new_session.initialize.session_id or self.session
            case "navigation":
                self.page_hash = message.navigation.page_script_hash
            case "page_info_changed":
                self.query = message.page_info_changed.query_string
            case "page_not_found":
                self.errors.append(f"{self.page} was not found")
            case "delta" if kind := message.delta.new_element.WhichOneof("type"):
                self.elements.append((kind, getattr(message.delta.new_element, kind)))
                if kind == "exception":
                    self.errors.append(f"{self.page}?{self.query}")
            case "delta" if message.delta.add_block.HasField("tab_container"):
                self.tabs.append(message.delta.add_block.tab_container.id)

    def find(self, *kinds):
        return [(kind, element) for kind, element in self.elements if kind in kinds and not element.disabled]

    async def change_a_control(self, rng):
        """Any control to any of its values. A lesson that has none on show is asked for again."""
        if not (controls := self.find(*CONTROLS)):
            return await self.rerun()
        kind, control = rng.choice(controls)
        state = WidgetState(id=control.id)
        if kind == "checkbox":
            state.bool_value = not control.default
        elif kind == "number_input":
            state.double_value = control.default + control.step * rng.randint(-5, 5)
        elif kind == "selectbox":
            state.string_value = rng.choice(control.options)
        else:
            option = rng.choice(control.options)
            state.string_array_value.data.append(option if kind == "slider" else option.content)
        return await self.rerun(state)

    async def press_to_train(self):
        """Returns None if no change is waiting for a button."""
        waiting = [button for _, button in self.find("button") if button.type == "primary"]
        return await self.rerun(WidgetState(id=waiting[0].id, trigger_value=True)) if waiting else None

    async def upload(self, name, content):
        """Through the Data tab. Returns the seconds from handing the file over to the complete page."""
        self.states[self.tabs[0]] = WidgetState(id=self.tabs[0], string_value="Data")
        await self.rerun()
        request = BackMsg()
        request.file_urls_request.session_id = self.session
        request.file_urls_request.file_names.append(name)
        await self.socket.send(request.SerializeToString())
        while not (message := await self.receive()).HasField("file_urls_response"):
            pass
        urls = message.file_urls_response.file_urls[0]
        await asyncio.to_thread(self.put, urls.upload_url, name, content)
        state = WidgetState(id=self.find("file_uploader")[0][1].id)
        files = state.file_uploader_state_value.uploaded_file_info
        files.add(name=name, size=len(content), file_id=urls.file_id, file_urls=urls)
        seconds = await self.rerun(state)
        if "data=upload" not in self.query:
            self.errors.append(f"{self.page} did not take {name}")
        return seconds

    def put(self, path, name, content):
        with requests.Session() as web:
            web.trust_env = False
            token = web.get(f"{self.address}/_stcore/health").cookies["_streamlit_xsrf"]
            answer = web.put(self.address + path, files={name: (name, content)}, headers={"X-Xsrftoken": token})
            answer.raise_for_status()
